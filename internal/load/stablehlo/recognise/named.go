package recognise

import (
	"regexp"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
)

// A namedRule emits what replaces the result y of f, a function with a known name, for the arguments x.
// It returns nil if f is not what its name suggests.
type namedRule struct {
	operands int // the last parameters. Any before them are symbolic dimensions.
	emit     func(b compose.Builder, f *ir.Func, y *ir.Value, x []*ir.Value) *ir.Value
}

// namedRules has the functions that are not in the catalogue, since they are not elementwise or not smooth.
var namedRules = map[string]namedRule{
	"relu": {1, relu}, "relu6": {1, relu6}, "det": {1, determinant}, "_pinv": {1, pseudoInverse}, "_gamma": {2, gammaSample},
}

// serial is how JAX tells apart the functions of one name.
var serial = regexp.MustCompile(`_\d+$`)

// ruleFor returns the rule for functions of this name.
func ruleFor(name string) (namedRule, bool) {
	name = serial.ReplaceAllString(name, "")
	if rule, ok := namedRules[name]; ok {
		return rule, true
	}
	candidates := slices.DeleteFunc(slices.Clone(catalogue), func(fn *function) bool { return !slices.Contains(fn.names, name) })
	if len(candidates) == 0 {
		return namedRule{}, false
	}
	return namedRule{candidates[0].arity(), func(b compose.Builder, f *ir.Func, y *ir.Value, x []*ir.Value) *ir.Value {
		if found := newProber(f).identify(candidates, f.Body.Params, y); found != nil {
			return found.emit(b.IR(), x)
		}
		return nil
	}}, true
}

// Operands reports whether functions of this name may be recognised, and how many operands they take.
// Such a function must still be a call when the program is given to Functions.
func Operands(name string) (n int, known bool) {
	rule, known := ruleFor(name)
	return rule.operands, known
}

// byName returns f, which has been flattened, with the derivatives of those results that are what its name suggests.
func byName(f *ir.Func) *ir.Func {
	rule, known := ruleFor(f.Name)
	if !known || len(f.Body.Params) < rule.operands {
		return f
	}
	b := compose.On(ir.NewBuilder())
	x := b.Params(ir.Types(f.Body.Params))
	results := inline(b.IR(), f, x)
	for i, y := range f.Body.Results {
		if !y.DType.Is(array.Inexact) || y.Len() == 0 {
			continue
		}
		if replacement := rule.emit(b, f, y, x); replacement != nil {
			results[i] = replacement
		}
	}
	return withoutDeadOps(b.Finish(f.Name, results...))
}

// withoutDeadOps spares the search the expansions that have been replaced.
func withoutDeadOps(f *ir.Func) *ir.Func {
	if slices.ContainsFunc(f.Body.Ops, (*ir.Op).HasEffects) {
		return f
	}
	return outline(f, f.Body.Params, f.Body.Results...)
}

// Only the name tells relu from jnp.maximum(x, 0), which has the slope 1/2 at 0.
func relu(b compose.Builder, f *ir.Func, y *ir.Value, x []*ir.Value) *ir.Value {
	if !isPositivePart(y, f) {
		return nil
	}
	return b.Relu(x[0])
}

func relu6(b compose.Builder, f *ir.Func, y *ir.Value, x []*ir.Value) *ir.Value {
	positive, limit := operands(y, ir.Min)
	if !isPositivePart(positive, f) || number(limit) != 6 {
		return nil
	}
	return b.Relu6(x[0])
}

func isPositivePart(v *ir.Value, f *ir.Func) bool {
	x, zero := operands(v, ir.Max)
	return x == f.Body.Params[0] && number(zero) == 0 && x.DType.Is(array.Float)
}

// gammaSample is for random.gamma(key, a), and for loggamma, which has the same name. A sample is differentiated
// as the quantile that it is, and not through the rejection sampler, which would give a biased slope.
func gammaSample(b compose.Builder, f *ir.Func, y *ir.Value, x []*ir.Value) *ir.Value {
	const shape = 4096 // Samples for so large a shape lie close to it.
	if len(x) != 2 || x[0].DType != array.Uint32 || x[1].DType != y.DType || len(alignments(x[1].Shape, y.Shape)) != 1 {
		return nil
	}
	got := newProber(f).start(f.Body.Params, y).uniform([]complex128{1, shape}).value(y)
	for _, inLogs := range []bool{false, true} {
		if got != nil && allNear(got, meanOfGamma(shape, inLogs), 0.1) {
			a := b.Reshape(x[1], alignments(x[1].Shape, y.Shape)[0]...)
			return withSlopes(b, f.Name, resultOf(b, f, f.Body.Params, y, x), gammaSampleSlopes(inLogs), a)
		}
	}
	return nil
}
