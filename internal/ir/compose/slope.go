package compose

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// A Formula emits a function of some values. It captures no other.
type Formula func(b Builder, x []*ir.Value) *ir.Value

// A Slopes emits the partial derivatives of an elementwise function, whose operands are x and whose result is y.
// A nil stands for 0. It captures no other value.
type Slopes func(b Builder, x []*ir.Value, y *ir.Value) []*ir.Value

// WithSlopes emits an elementwise function of operands of one shape, whose derivative comes from slopes and not from its ops.
// Once derivatives have been taken, the compiler sees only the ops.
func (b Builder) WithSlopes(name string, value Formula, slopes Slopes, x ...*ir.Value) *ir.Value {
	return b.WithTangent(name, value, func(b Builder, x []*ir.Value, y *ir.Value, dx []*ir.Value) (dy *ir.Value) {
		for i, slope := range slopes(b, x, y) {
			switch {
			case slope == nil:
			case dy == nil:
				dy = b.Mul(dx[i], slope)
			default:
				dy = b.Add(dy, b.Mul(dx[i], slope))
			}
		}
		return dy
	}, x...)
}

// A Tangent emits the change in a function's result y for the changes dx in its operands x.
// It must be linear in dx, and captures no other value.
type Tangent func(b Builder, x []*ir.Value, y *ir.Value, dx []*ir.Value) *ir.Value

// WithTangent is WithSlopes for any function. A tangent can also select, which stops an infinity that a slope of 0 would make NaN.
func (b Builder) WithTangent(name string, value Formula, tangent Tangent, x ...*ir.Value) *ir.Value {
	inner := On(ir.NewBuilder())
	f := inner.Finish(name, value(inner, inner.Params(ir.Types(x))))

	rule := On(ir.NewBuilder())
	params := rule.Params(ir.Types(slices.Concat(x, f.Body.Results, x)))
	dy := tangent(rule, params[:len(x)], params[len(x)], params[len(x)+1:])
	f.Derivative = &ir.Derivative{Forward: rule.Finish(name, dy), Covered: len(x)}
	return b.Op(ir.Call, f, x...)
}
