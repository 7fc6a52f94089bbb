package disasm

import (
	"encoding/binary"
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/arch/arm64/arm64asm"
	"golang.org/x/arch/x86/x86asm"
)

var address = regexp.MustCompile(`\[[^]]*]`)

func decodeAMD64(code []byte, at int) instruction {
	in := instruction{target: none, constant: none, slot: none}
	decoded, err := x86asm.Decode(code[at:], 64)
	if err != nil || decoded.Op == 0 {
		in.text, in.size = fmt.Sprintf(".byte %#x", code[at]), 1
		return in
	}
	in.text, in.size = x86asm.IntelSyntax(decoded, uint64(at), nil), decoded.Len
	for _, arg := range decoded.Args {
		switch arg := arg.(type) {
		case x86asm.Rel:
			in.target, in.jumps = at+in.size+int(arg), true
		case x86asm.Mem:
			switch offset := int(int32(arg.Disp)); {
			case arg.Base == x86asm.RIP && decoded.Op == x86asm.LEA:
				in.target = at + in.size + offset
			case arg.Base == x86asm.RIP || arg.Base == 0 && arg.Index == 0: // which is how it decodes RIP after a VEX prefix
				in.constant = at + in.size + offset
				in.text = address.ReplaceAllLiteralString(in.text, fmt.Sprintf("[rip%+#x]", offset))
			case arg.Base == x86asm.R15 && arg.Index == 0:
				in.slot = offset
			}
		}
	}
	return in
}

func decodeARM64(code []byte, at int) instruction {
	in, word := instruction{size: 4, target: none, constant: none, slot: none}, binary.LittleEndian.Uint32(code[at:])
	decoded, err := arm64asm.Decode(code[at:])
	if err != nil {
		in.text = spellUnknown(word)
		return in
	}
	in.text = strings.TrimSpace(arm64asm.GNUSyntax(decoded))
	for _, arg := range decoded.Args {
		switch arg := arg.(type) {
		case arm64asm.PCRel:
			if decoded.Op == arm64asm.LDR {
				in.constant = at + int(arg)
			} else {
				in.target, in.jumps = at+int(arg), decoded.Op != arm64asm.ADR
			}
			in.text = strings.Replace(in.text, strings.ToLower(arg.String()), fmt.Sprintf("%#x", at+int(arg)), 1)
		case arm64asm.MemImmediate:
			const wholeWord = 0x3E4 << 22 // a load or store of 8 bytes, with an unsigned offset
			if arg.Base == arm64asm.RegSP(arm64asm.X27) && word&^(1<<23-1) == wholeWord {
				in.slot = 8 * int(word>>10&0xFFF)
			}
		}
	}
	return in
}

// spellUnknown spells a word that package arm64asm cannot decode, which includes SDOT.
func spellUnknown(word uint32) string {
	sdot := fmt.Sprintf("sdot v%d.4s, v%d.16b, v%d", word&31, word>>5&31, word>>16&31)
	switch {
	case word&0xFFE0FC00 == 0x4E809400:
		return sdot + ".16b"
	case word&0xFFC0F400 == 0x4F80E000:
		return fmt.Sprintf("%s.4b[%d]", sdot, word>>10&2|word>>21&1)
	default:
		return fmt.Sprintf(".word %#08x", word)
	}
}
