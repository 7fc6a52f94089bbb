package arm64

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/isa"
	"github.com/weft/weft/internal/base/tuning"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/kernel/fuse"
	"github.com/weft/weft/internal/kernel/plan"
	"github.com/weft/weft/internal/machine/codegen"
	"github.com/weft/weft/internal/machine/mir"
	"github.com/weft/weft/internal/pass"
	"github.com/weft/weft/internal/pass/batch"
	"github.com/weft/weft/internal/pass/decompose"
	"github.com/weft/weft/internal/pass/legalize"
	"github.com/weft/weft/internal/pass/simplify"
	"github.com/weft/weft/internal/testing/irtest"
)

// listing is an Image that keeps the instructions of each function, without its pool.
type listing struct {
	*Image
	functions [][]byte
}

func (l *listing) Add(f *mir.Func, spillBase int) (entry, frameBytes int) {
	entry, frameBytes = l.Image.Add(f, spillBase)
	l.functions = append(l.functions, slices.Clone(l.code[entry:]))
	return entry, frameBytes
}

// compile returns the text of the code that all functions share, then of each kernel, and last of the schedule.
func compile(t *testing.T, f *ir.Func) (functions [][]string) {
	t.Helper()
	l := &listing{Image: NewImage(isa.NEON)}
	l.functions = [][]byte{slices.Clone(l.code)}
	f = pass.Run(f, simplify.Pass, simplify.After(decompose.Pass), simplify.After(batch.Pass(batch.Options{Light: fuse.Light})))
	cpu := tuning.For(isa.NEON)
	codegen.Generate(plan.Make(fuse.Place(pass.Run(pass.Run(f, simplify.After(legalize.Pass)), legalize.Last...)), nil, cpu), codegen.Target{Image: l, CPU: cpu, Threads: 1})
	for _, code := range l.functions {
		functions = append(functions, disassemble(t, code))
	}
	return functions
}

func TestProgramsDecodeAndLeaveReservedRegistersAlone(t *testing.T) {
	reserved := regexp.MustCompile(`\b([xw](18|28|29|30)|w?sp)\b|^(bl|blr|msr|adrp) `)
	for seed := range uint64(40) {
		f, _ := irtest.Random(seed, irtest.Config{Mapped: seed%4 == 0})
		for _, instruction := range slices.Concat(compile(t, f)...) {
			if reserved.MatchString(instruction) {
				t.Fatalf("seed %d: %s", seed, instruction)
			}
		}
	}
}

// hottest counts the mnemonics in the loop without inner loops that has most of one of them.
func hottest(functions [][]string, mnemonic string) (counts map[string]int) {
	backward := regexp.MustCompile(`^(b\.\w+|cbn?z).* \.\+0xffffffff`)
	for _, code := range functions {
		floor := 0
		for end, instruction := range code {
			if !backward.MatchString(instruction) {
				continue
			}
			if start := end + int(immediateOf(instruction))/4; start >= floor {
				loop := map[string]int{}
				for _, in := range code[start : end+1] {
					loop[strings.Fields(in)[0]]++
				}
				if loop[mnemonic] > counts[mnemonic] {
					counts = loop
				}
			}
			floor = end
		}
	}
	return counts
}

func TestInnerLoopsAreTight(t *testing.T) {
	product := func(b *ir.Builder, x, y *ir.Value) *ir.Value {
		return b.Op(ir.Dot, ir.DotSpec{LeftContract: []int{1}, RightContract: []int{0}}, x, y)
	}
	apply := func(kind ir.Kind) func(b *ir.Builder, x, y *ir.Value) *ir.Value {
		return func(b *ir.Builder, x, y *ir.Value) *ir.Value { return b.Apply(kind, x, y) }
	}
	for _, c := range []struct {
		name     string
		dtype    array.DType
		body     func(b *ir.Builder, x, y *ir.Value) *ir.Value
		mnemonic string
		work     int // of that mnemonic
		overhead int // the most other instructions
	}{
		{"product", array.Float32, product, "fmla", 80, 19},
		{"double product", array.Float64, product, "fmla", 80, 24},
		{"sum", array.Float32, apply(ir.Add), "fadd", 4, 12},
		{"maximum", array.Float32, apply(ir.Max), "fmax", 4, 12},
		{"minimum", array.Float64, apply(ir.Min), "fmin", 4, 12},
		{"rectifier", array.Float32, func(b *ir.Builder, x, _ *ir.Value) *ir.Value { return b.Apply(ir.Max, x, b.Full(x.Type, 0)) }, "fmax", 4, 9},
	} {
		b := ir.NewBuilder()
		x, y := b.Param(array.Of(c.dtype, 80, 80)), b.Param(array.Of(c.dtype, 80, 80))
		counts, total := hottest(compile(t, b.Finish("main", c.body(b, x, y))), c.mnemonic), 0
		for _, n := range counts {
			total += n
		}
		if counts[c.mnemonic] != c.work || total > c.work+c.overhead {
			t.Errorf("%s: the inner loop has %v, want %d %s and at most %d others", c.name, counts, c.work, c.mnemonic, c.overhead)
		}
	}
}
