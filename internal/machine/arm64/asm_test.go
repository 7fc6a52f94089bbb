package arm64

import (
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/arch/arm64/arm64asm"
)

func disassemble(t *testing.T, code []byte) (text []string) {
	t.Helper()
	for word := range slices.Chunk(code, 4) {
		in, err := arm64asm.Decode(word)
		if err != nil {
			t.Fatalf("% x is no instruction: %v", word, err)
		}
		text = append(text, strings.TrimSpace(arm64asm.GNUSyntax(in)))
	}
	return text
}

var number = regexp.MustCompile(`(?:#|\.\+)(-?(?:0x[0-9a-f]+|\d+))(?:, lsl #(\d+))?`)

// immediateOf is the constant in an instruction's text, shifted as that says, or 0.
func immediateOf(instruction string) int64 {
	parts := number.FindStringSubmatch(instruction)
	if parts == nil {
		return 0
	}
	x, err := strconv.ParseInt(parts[1], 0, 64)
	if err != nil {
		unsigned, _ := strconv.ParseUint(parts[1], 0, 64)
		x = int64(unsigned)
	}
	shift, _ := strconv.Atoi(parts[2])
	return x << shift
}

// follow does the integer arithmetic in disassembled code, in which registers start
// at 0. What it returns is the last result, or the address of the first access.
func follow(t *testing.T, code []byte) (result int64) {
	t.Helper()
	registers := map[string]int64{}
	for i, instruction := range disassemble(t, code) {
		f, x := strings.FieldsFunc(instruction, func(r rune) bool { return strings.ContainsRune(" ,[]", r) }), immediateOf(instruction)
		switch f[0] {
		case "mov", "movz":
			result = x
		case "movn":
			result = ^x
		case "movk":
			shift, _ := strconv.Atoi(strings.TrimPrefix(f[len(f)-1], "#"))
			result = registers[f[1]]&^(0xFFFF<<shift) | x
		case "orr":
			result = registers[f[2]] | x
		case "add":
			result = registers[f[2]] + registers[f[3]] + x
		case "sub":
			result = registers[f[2]] - x
		case "adr":
			result = int64(4*i) + x
		default:
			return registers[f[2]] + x
		}
		registers[f[1]] = result
	}
	return result
}

// edges lists the numbers around each power of two below 2^width, and their negatives.
func edges(width int) (list []int64) {
	for shift := range width {
		for _, step := range []int64{-16, -8, -1, 0, 1, 4, 16} {
			list = append(list, 1<<shift+step, -1<<shift+step)
		}
	}
	return list
}

func TestConstants(t *testing.T) {
	random, values := rand.New(rand.NewPCG(1, 2)), append(edges(64), math.MinInt64)
	for range 1000 {
		var x int64
		for range 4 {
			x = x<<16 | []int64{0, 0xFFFF, random.Int64N(1 << 16)}[random.IntN(3)]
		}
		values = append(values, x)
	}
	for _, x := range values {
		var a assembler
		a.constant(3, x)
		if got := follow(t, a.code); got != x || len(a.code) == 0 {
			t.Fatalf("%#x: %v gives %#x", x, disassemble(t, a.code), got)
		}
	}
}

func TestEveryBitmaskAndNoOther(t *testing.T) {
	masks := map[uint64]bool{}
	for period := 2; period <= 64; period *= 2 {
		for ones := 1; ones < period; ones++ {
			var x uint64
			for at := 0; at < 64; at += period {
				x |= (1<<ones - 1) << at
			}
			for turn := range period {
				masks[bits.RotateLeft64(x, turn)] = true
			}
		}
	}
	for x := range masks {
		fields, ok := bitmask(x)
		var a assembler
		a.op(orrImm|fields, 1, 2, 0)
		if !ok || uint64(follow(t, a.code)) != x {
			t.Fatalf("%#x: %v, %v", x, ok, disassemble(t, a.code))
		}
		for _, other := range []uint64{x ^ 1, x ^ 1<<21, x ^ 1<<63} {
			if _, ok := bitmask(other); ok != masks[other] {
				t.Fatalf("%#x is taken for a bitmask: %v", other, ok)
			}
		}
	}
}

func TestEveryDisplacement(t *testing.T) {
	for size, names := range map[int][2]string{1: {"w5", "b5"}, 2: {"w5", "h5"}, 4: {"w5", "s5"}, 8: {"x5", "d5"}, 16: {"", "q5"}} {
		for i, kind := range []func(int) transfer{loadInteger, loadVector, storeInteger, storeVector} {
			if names[i%2] == "" {
				continue
			}
			want := regexp.MustCompile(fmt.Sprintf(`^%su?r%s %s, `, []string{"ld", "st"}[i/2], map[int]string{2: "b", 4: "h"}[2*size+i%2], names[i%2]))
			for _, disp := range edges(31) {
				var a assembler
				a.access(kind(size), 5, place{frame, int(disp)})
				if text := disassemble(t, a.code); follow(t, a.code) != disp || !want.MatchString(text[len(text)-1]) {
					t.Fatalf("%v at %d: %v", want, disp, text)
				}
			}
		}
	}
}

func TestAddressesAtAnyDistance(t *testing.T) {
	for _, distance := range edges(28) {
		var a assembler
		a.addressOf(temp, int(distance&^3))
		if got := follow(t, a.code); got != distance&^3 {
			t.Fatalf("%d: %v gives %d", distance&^3, disassemble(t, a.code), got)
		}
	}
}

func TestPairs(t *testing.T) {
	vectors, words := loadVector(VectorBytes), loadInteger(8)
	for want, write := range map[string]func(a *assembler){
		"ldp q1, q2, [x3,#-32]": func(a *assembler) { a.access(vectors, 1, place{3, -32}); a.access(vectors, 2, place{3, -16}) },
		"stp x1, x1, [x3,#504]": func(a *assembler) {
			a.access(storeInteger(8), 1, place{3, 504})
			a.access(storeInteger(8), 1, place{3, 512})
		},
		"ldr x3, [x3]; ldr x2, [x3,#8]":          func(a *assembler) { a.access(words, 3, place{3, 0}); a.access(words, 2, place{3, 8}) },
		"ldr x1, [x3]; ldr x1, [x3,#8]":          func(a *assembler) { a.access(words, 1, place{3, 0}); a.access(words, 1, place{3, 8}) },
		"ldr x1, [x3]; ldr x2, [x3,#8]":          func(a *assembler) { a.access(words, 1, place{3, 0}); a.label(); a.access(words, 2, place{3, 8}) },
		"ldur q1, [x3,#4]; ldur q2, [x3,#20]":    func(a *assembler) { a.access(vectors, 1, place{3, 4}); a.access(vectors, 2, place{3, 20}) },
		"ldr q1, [x3,#1024]; ldr q2, [x3,#1040]": func(a *assembler) { a.access(vectors, 1, place{3, 1024}); a.access(vectors, 2, place{3, 1040}) },
	} {
		var a assembler
		write(&a)
		if got := strings.Join(disassemble(t, a.code), "; "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
