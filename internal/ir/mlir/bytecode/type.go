package bytecode

import (
	"math"
	"strconv"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir/mlir/syntax"
)

// typeForms names what each dialect's type codes stand for. Builtin types
// appear where ops of Shardy, the dialect of shardings, are mixed with VHLO.
var typeForms = map[string]map[uint64]string{
	"vhlo": {
		0: "i1", 1: "complex", 2: "bf16", 3: "f16", 4: "f32", 5: "f64", 6: "f8E4M3FN", 7: "f8E5M2", 8: "function", 9: "index",
		10: "i4", 11: "i8", 12: "i16", 13: "i32", 14: "i64", 15: "ui4", 16: "ui8", 17: "ui16", 18: "ui32", 19: "ui64",
		20: "tensor", 21: "encoded tensor", 22: "token", 23: "tuple", 24: "!quant.uniform", 25: "tensor<*> of unknown rank",
		27: "f8E4M3FNUZ", 28: "f8E5M2FNUZ", 29: "f8E4M3B11FNUZ", 30: "!quant.uniform", 31: "i2", 32: "ui2", 33: "none", 34: "tf32",
		35: "f8E4M3", 36: "f8E3M4", 37: "f4E2M1FN", 38: "f6E2M3FN", 39: "f6E3M2FN", 40: "f8E8M0FNU", 41: "memref", 42: "!stablehlo.future",
	},
	"builtin": {
		0: "integer", 1: "index", 2: "function", 3: "bf16", 4: "f16", 5: "f32", 6: "f64", 9: "complex",
		13: "tensor", 14: "encoded tensor", 15: "tuple",
	},
}

func (f *file) typ(s *stream) *syntax.Type { return f.typeAt(s, s.varint()) }

func (f *file) typeAt(s *stream, index uint64) *syntax.Type {
	return resolve(f, entry(s, f.types, index), f.decodeType)
}

func (f *file) decodeType(e *entity[*syntax.Type], s *stream) *syntax.Type {
	if e.isText {
		return syntax.ElementNamed(s.cString())
	}
	switch form := typeForms[e.dialect][s.varint()]; form {
	case "":
		return &syntax.Type{Name: "from the dialect " + e.dialect}
	case "integer":
		const unsigned = 2
		code, prefix := s.varint(), "i"
		if code&3 == unsigned {
			prefix = "ui"
		}
		return syntax.ElementNamed(prefix + strconv.FormatUint(code>>2, 10))
	case "complex":
		return syntax.ComplexOf(f.typ(s))
	case "function":
		return &syntax.Type{Kind: syntax.Function, Parts: list(s, f.typ), Results: list(s, f.typ)}
	case "token":
		return &syntax.Type{Kind: syntax.Token}
	case "tuple":
		return syntax.TupleOf(list(s, f.typ))
	case "encoded tensor":
		s.varint() // Bounds on open dimensions, which say nothing once those are known.
		fallthrough
	case "tensor":
		shape := list(s, dimension)
		return syntax.TensorOf(f.typ(s), shape)
	default:
		return syntax.ElementNamed(form)
	}
}

func dimension(s *stream) int {
	dim := s.signed()
	switch {
	case dim == math.MinInt64:
		return array.Open
	case dim < 0:
		s.fail("a dimension is negative")
	case dim > array.MaxBytes:
		fault.Raise(fault.ErrLimit, "a dimension is larger than the limit")
	}
	return int(dim)
}
