package aot

import (
	"debug/elf"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/weft/weft/internal/base/memory"
	"github.com/weft/weft/internal/run/manifest"
)

// An object's text starts with two C functions. The first enters generated code as the Go driver does,
// and keeps the registers that C expects kept. The second returns the address of the rest.
const (
	elfHeaderBytes = 64
	locatorOffset  = 112
	codeOffset     = 128
)

func amd64Functions() (enter, locate []byte) {
	return []byte{
			0x53, 0x55, 0x41, 0x54, 0x41, 0x55, 0x41, 0x56, 0x41, 0x57, // push rbx, rbp, r12 to r15
			0x49, 0x89, 0xff, // mov r15, rdi
			0x41, 0xff, 0x17, // call [r15]
			0xc5, 0xf8, 0x77, // vzeroupper
			0x41, 0x5f, 0x41, 0x5e, 0x41, 0x5d, 0x41, 0x5c, 0x5d, 0x5b, // pop them
			0xc3,
		}, []byte{
			0x48, 0x8d, 0x05, codeOffset - locatorOffset - 7, 0, 0, 0, // lea rax, [rip+…]
			0xc3,
		}
}

func arm64Functions() (enter, locate []byte) {
	const ret, load, sp = 0xd65f03c0, 1 << 22, 31 << 5
	var stores, loads []uint32 // of x19 to x28 and d8 to d15, in pairs
	for i := range uint32(9) {
		op, first := uint32(0xa9000000), 19+2*i
		if i >= 5 {
			op, first = 0x6d000000, 2*i-2
		}
		store := op | (2+2*i)<<15 | (first+1)<<10 | sp | first
		stores, loads = append(stores, store), append(loads, store|load)
	}
	return encode(nil, slices.Concat(
			[]uint32{0xa9b67bfd, 0x910003fd}, // stp x29, x30, [sp, #-160]!; mov x29, sp
			stores,
			[]uint32{0xaa0003fb, 0xf9400370, 0xd63f0200}, // mov x27, x0; ldr x16, [x27]; blr x16
			loads,
			[]uint32{0xa8ca7bfd, ret}, // ldp x29, x30, [sp], #160
		)),
		encode(nil, []uint32{0x10000000 | (codeOffset-locatorOffset)/4<<5, ret}) // adr x0, …
}

func encode(to []byte, data any) []byte {
	to, err := binary.Append(to, binary.LittleEndian, data)
	if err != nil {
		panic(err)
	}
	return to
}

// stringTable is the contents of an ELF section of names.
type stringTable []byte

func (t *stringTable) add(name string) uint32 {
	*t = append(append(*t, name...), 0)
	return uint32(len(*t) - len(name) - 1)
}

// object returns, in pieces, a relocatable ELF file that holds an architecture's code and the weights.
func object(b *bundle, arch string) [][]byte {
	const textSection, weightSection, nameSection = 2, 3, 6
	machine, functions := elf.EM_X86_64, amd64Functions
	if arch == "arm64" {
		machine, functions = elf.EM_AARCH64, arm64Functions
	}
	enter, locate := functions()
	text := append(make([]byte, codeOffset), b.texts[arch]...)
	copy(text, enter)
	copy(text[locatorOffset:], locate)

	names := stringTable{0}
	symbol := func(name string, kind elf.SymType, section uint16, offset, size int) elf.Sym64 {
		return elf.Sym64{
			Name: names.add(fmt.Sprintf("%s_%s_%016x", b.config.Package, name, b.manifest.Stamp)),
			Info: elf.ST_INFO(elf.STB_GLOBAL, kind), Shndx: section, Value: uint64(offset), Size: uint64(size),
		}
	}
	symbols := encode(nil, []elf.Sym64{
		{},
		symbol("enter", elf.STT_FUNC, textSection, 0, len(enter)),
		symbol("text", elf.STT_FUNC, textSection, locatorOffset, len(locate)),
		symbol("kernels", elf.STT_FUNC, textSection, codeOffset, len(text)-codeOffset), // for profilers
		symbol("weights", elf.STT_OBJECT, weightSection, 0, len(b.weights.data)),
	})
	section := func(name string, kind elf.SectionType, flags elf.SectionFlag, alignment uint64) elf.Section64 {
		return elf.Section64{Name: names.add(name), Type: uint32(kind), Flags: uint64(flags), Addralign: alignment}
	}
	symbolTable := section(".symtab", elf.SHT_SYMTAB, 0, 8)
	symbolTable.Link, symbolTable.Info, symbolTable.Entsize = nameSection, 1, elf.Sym64Size // symbols are global from number 1
	sections := []elf.Section64{
		{},
		section(".comment", elf.SHT_PROGBITS, 0, 1),
		textSection:   section(".text", elf.SHT_PROGBITS, elf.SHF_ALLOC|elf.SHF_EXECINSTR, memory.Alignment),
		weightSection: section(".rodata", elf.SHT_PROGBITS, elf.SHF_ALLOC, memory.Alignment),
		section(".note.GNU-stack", elf.SHT_PROGBITS, 0, 1), // without which the stack would be executable
		symbolTable,
		nameSection: section(".strtab", elf.SHT_STRTAB, 0, 1),
	}
	return layOut(machine, sections, [][]byte{[]byte(manifest.Marker + "\x00"), text, b.weights.data, nil, symbols, names})
}

// layOut places the contents of all sections but the null one. The last holds the names.
func layOut(machine elf.Machine, sections []elf.Section64, contents [][]byte) [][]byte {
	parts, offset := [][]byte{nil}, elfHeaderBytes
	for i, content := range contents {
		sections[1+i].Off, sections[1+i].Size = uint64(offset), uint64(len(content))
		padding := make([]byte, -len(content)&(memory.Alignment-1))
		parts, offset = append(parts, content, padding), offset+len(content)+len(padding)
	}
	parts[0] = encode(nil, elf.Header64{
		Ident: [elf.EI_NIDENT]byte{0x7f, 'E', 'L', 'F', byte(elf.ELFCLASS64), byte(elf.ELFDATA2LSB), byte(elf.EV_CURRENT)},
		Type:  uint16(elf.ET_REL), Machine: uint16(machine), Version: uint32(elf.EV_CURRENT), Ehsize: elfHeaderBytes,
		Shoff: uint64(offset), Shentsize: uint16(binary.Size(elf.Section64{})), Shnum: uint16(len(sections)), Shstrndx: uint16(len(contents)),
	})
	return append(parts, encode(nil, sections))
}
