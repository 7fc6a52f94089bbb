package bytecode

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir/mlir/syntax"
)

type attrForm uint8

const (
	listForm attrForm = iota + 1
	dictForm
	stringForm
	symbolForm
	boolForm
	unitForm
	numberForm
	denseForm
	typeForm
)

// attrForms says what each dialect's attribute codes stand for.
var attrForms = map[string]map[uint64]attrForm{
	"vhlo":    {1: listForm, 2: boolForm, 6: dictForm, 8: numberForm, 9: numberForm, 14: stringForm, 15: denseForm, 17: typeForm},
	"builtin": {0: listForm, 1: dictForm, 2: stringForm, 4: symbolForm, 6: typeForm, 7: unitForm, 8: numberForm, 9: numberForm, 18: denseForm},
}

// vhloEnums lists the cases of VHLO's enum attributes, by their code.
var vhloEnums = map[uint64][]string{
	3:  {"EQ", "NE", "GE", "GT", "LE", "LT"},
	4:  {"NOTYPE", "FLOAT", "TOTALORDER", "SIGNED", "UNSIGNED"},
	7:  {"FFT", "IFFT", "RFFT", "IRFFT"},
	12: {"DEFAULT", "THREE_FRY", "PHILOX"},
	13: {"INVALID", "UNIFORM", "NORMAL"},
	16: {"INVALID", "NO_TRANSPOSE", "TRANSPOSE", "ADJOINT"},
}

func (f *file) attr(s *stream) syntax.Attr { return f.attrAt(s, s.varint()) }

func (f *file) attrAt(s *stream, index uint64) syntax.Attr {
	return resolve(f, entry(s, f.attrs, index), f.decodeAttr)
}

func (f *file) decodeAttr(e *entity[syntax.Attr], s *stream) syntax.Attr {
	if e.isText {
		return syntax.Opaque{}
	}
	code := s.varint()
	if e.dialect == "sdy" {
		return f.shardyAttr(code, s)
	}
	if e.dialect == "vhlo" && code >= groupAxisCode && code <= groupMeshCode {
		return f.groupsAttr(code, s)
	}
	if cases := vhloEnums[code]; cases != nil && e.dialect == "vhlo" {
		return entry(s, cases, s.varint())
	}
	switch attrForms[e.dialect][code] {
	case listForm:
		return syntax.List(list(s, f.attr))
	case dictForm:
		dict := syntax.Dict{}
		for range s.count() {
			name, _ := f.attr(s).(string)
			dict[name] = f.attr(s)
		}
		return dict
	case stringForm:
		return f.string(s)
	case symbolForm:
		return f.attr(s)
	case boolForm:
		return s.varint() != 0
	case unitForm:
		return true
	case numberForm:
		return number(s, f.typ(s))
	case denseForm:
		dense := &syntax.Dense{Type: f.typ(s)}
		dense.SetRaw(s.blob().data)
		return dense
	case typeForm:
		return f.typ(s)
	default:
		return syntax.Opaque{}
	}
}

// number reads the bits of an integer or a float.
func number(s *stream, t *syntax.Type) syntax.Attr {
	switch {
	case t.Kind != syntax.Element || t.DType.Is(array.Complex):
		return syntax.Opaque{}
	case t.DType == array.Bool:
		return s.byte() != 0
	case t.DType.Size() == 1:
		return array.ScalarBits(t.DType, uint64(s.byte())).Int(0)
	case t.DType.Is(array.Float):
		return array.ScalarBits(t.DType, uint64(s.signed())).Float(0)
	default:
		return array.ScalarBits(t.DType, uint64(s.signed())).Int(0)
	}
}
