package ir

import (
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
)

// infer checks op and returns the types of its results. It raises a fault that names op.
func infer(op *Op) []array.Type {
	def := &definitions[op.Kind]
	if want := attrOf[op.Kind]; reflect.TypeOf(op.Attr) != reflect.TypeOf(want) {
		panic(op.Fault(fault.ErrInternal, "internal error: its attribute is a %T, not a %T", op.Attr, want))
	}
	if def.args != variadic && len(op.Args) != def.args {
		op.fail("takes %d operands, not %d", def.args, len(op.Args))
	}
	if def.regions != variadic && len(op.Regions) != def.regions {
		op.fail("takes %d regions, not %d", def.regions, len(op.Regions))
	}
	types := def.infer(op)
	for _, t := range types {
		if err := t.Check(); err != nil {
			panic(op.Fault(err.Kind, "%s", err.Message))
		}
	}
	return types
}

// Fault returns an error that names op and its place.
func (op *Op) Fault(kind error, format string, args ...any) *fault.Error {
	err := fault.New(kind, format, args...)
	err.Op, err.Pos = op.Kind.String(), op.Pos
	return err
}

// operandsNote follows the message of an op that does not type-check.
const operandsNote = " (operands: "

// IsIllTyped reports whether err is the fault of an op whose operands do not fit it.
func IsIllTyped(err *fault.Error) bool {
	return errors.Is(err, fault.ErrInvalid) && strings.Contains(err.Message, operandsNote)
}

// WithoutOperands is the message of such a fault, for a caller that names other operands: those that its user gave.
func WithoutOperands(message string) string {
	message, _, _ = strings.Cut(message, operandsNote)
	return message
}

func (op *Op) fail(format string, args ...any) {
	if len(op.Args) > 0 {
		format, args = format+operandsNote+"%v)", append(args, Types(op.Args))
	}
	panic(op.Fault(fault.ErrInvalid, format, args...))
}

func (op *Op) require(ok bool, complaint string) {
	if !ok {
		op.fail("%s", complaint)
	}
}

// requireAxes checks that axes are distinct and below rank.
func (op *Op) requireAxes(what string, rank int, axes ...int) {
	for i, axis := range axes {
		if axis < 0 || axis >= rank || slices.Contains(axes[:i], axis) {
			op.fail("%s %v must be distinct and within rank %d", what, slices.Clone(axes), rank)
		}
	}
}

func (op *Op) requirePermutation(what string, rank int, axes []int) {
	op.requireLengths(what, rank, axes)
	op.requireAxes(what, rank, axes...)
}

// requireLengths checks that each list has n entries, none so large that sums of them could overflow.
func (op *Op) requireLengths(what string, n int, lists ...[]int) {
	for _, list := range lists {
		if len(list) != n {
			op.fail("%s %v must have %d entries", what, list, n)
		}
		if slices.ContainsFunc(list, func(x int) bool { return x > array.MaxBytes || x < -array.MaxBytes }) {
			op.fail("%s %v is out of range", what, list)
		}
	}
}

func (op *Op) requireTypes(what string, values []*Value, want []array.Type) {
	if !slices.EqualFunc(values, want, func(v *Value, t array.Type) bool { return v.Equal(t) }) {
		op.fail("%s are %v, but must be %v", what, Types(values), want)
	}
}

func (op *Op) requireRegion(what string, r *Region, params, results []array.Type) {
	op.requireTypes("the parameters of "+what, r.Params, params)
	op.requireTypes("the results of "+what, r.Results, results)
}

func (op *Op) requireSameShapes(values []*Value) {
	for _, v := range values {
		op.require(slices.Equal(v.Shape, values[0].Shape), "shapes differ")
	}
}

func (op *Op) requireSameDTypes(values ...*Value) {
	for _, v := range values {
		op.require(v.DType == values[0].DType, "element types differ")
	}
}

func (op *Op) requireClass(v *Value, class array.Class) {
	if !v.DType.Is(class) {
		op.fail("does not apply to %v", v.DType)
	}
}

// dilated is the length of n elements that stand step apart.
func (op *Op) dilated(n, step int) int {
	if n == 0 {
		return 0
	}
	op.require(step <= array.MaxBytes/n, "the dilated size is out of range")
	return (n-1)*step + 1
}

func one(dtype array.DType, shape []int) []array.Type {
	return []array.Type{{DType: dtype, Shape: shape}}
}

// withShape gives the element types of values another shape.
func withShape(values []*Value, shape []int) []array.Type {
	types := make([]array.Type, len(values))
	for i, v := range values {
		types[i] = array.Type{DType: v.DType, Shape: shape}
	}
	return types
}
