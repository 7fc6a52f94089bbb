// Package fold finds the expressions on a function's weights, so that they are computed once and not on every call.
//
// Each largest such expression becomes an ir.Folded, which holds the recipe and not the result. The code generator has it
// computed when it knows the layout that it wants, and finds it in the cache if another of the function's programs has it already.
// An expression that would widen a large weight stays in the program, as that weight's decoder.
package fold

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/pass"
)

const (
	// mostInline is the most elements in a constant that is written into a recipe. A larger one is a weight.
	mostInline = 16
	// smallResult is the size in bytes up to which a result may be any number of times larger than its weights.
	smallResult = 64 << 10
	// largeView is the size in bytes from which a view of a weight is not worth a copy of its own.
	largeView = 256 << 10
)

// Pass folds. It is the last pass, since no other takes a Folded.
var Pass = pass.Pass{Name: "fold", Run: run}

type folder struct {
	// weight holds, for each value that is the same on every call, the bytes of the weights that it is made of.
	weight map[*ir.Value]int
	// kept holds those that the program goes on computing, and folded those that it does not.
	kept   map[*ir.Value]bool
	folded []*ir.Value
}

func run(f *ir.Func) *ir.Func {
	s := &folder{weight: map[*ir.Value]int{}, kept: map[*ir.Value]bool{}}
	s.survey(f.Body)
	if len(s.folded) == 0 {
		return f
	}
	r := ir.NewRewriter(ir.NewBuilder(), f, func(r *ir.Rewriter, op *ir.Op, args []*ir.Value) []*ir.Value {
		if len(op.Results) == 1 && s.isConstant(op.Results[0]) && !s.kept[op.Results[0]] {
			return r.LookupAll(op.Results)
		}
		return r.Copy(op, args)
	})
	params := r.Params(ir.Types(f.Body.Params))
	scratch := r.Onto(nil, nil)
	for _, v := range s.folded {
		r.Pos = v.Op.Pos
		r.Bind([]*ir.Value{v}, r.Emit(ir.Folded, recipeOf(v, scratch), nil))
	}
	r.Pos = fault.Pos{}
	return r.Finish(f.Name, r.Inline(f.Body, params)...)
}

func (s *folder) isConstant(v *ir.Value) bool {
	_, found := s.weight[v]
	return found
}

// survey finds the constants of a region, and decides on those that something else uses.
func (s *folder) survey(r *ir.Region) {
	for _, op := range r.Ops {
		if s.isFoldable(op) {
			v := op.Results[0]
			s.weight[v] = 0
			if v.Is(ir.Constant) && v.Len() > mostInline {
				s.weight[v] = v.Bytes()
			}
			for _, arg := range slices.Compact(slices.Clone(op.Args)) {
				s.weight[v] = min(s.weight[v]+s.weight[arg], array.MaxBytes)
			}
			continue
		}
		for i, arg := range op.Args {
			s.need(arg, op.HasWords() && i == 1)
		}
		if op.Kind == ir.While || op.Kind == ir.Case {
			for _, inner := range op.Regions {
				s.survey(inner)
			}
		} else {
			for _, v := range op.Captures() {
				s.need(v, false)
			}
		}
	}
	for _, v := range r.Results {
		s.need(v, false)
	}
}

func (s *folder) isFoldable(op *ir.Op) bool {
	switch op.Kind {
	case ir.Extent, ir.Unpad, ir.Repad, ir.Words, ir.WordDot, ir.WordConv:
		return false
	}
	return len(op.Results) == 1 && !op.Kind.Has(ir.Control) && !op.HasEffects() && len(op.Captures()) == 0 &&
		!slices.ContainsFunc(op.Args, func(v *ir.Value) bool { return !s.isConstant(v) })
}

// need decides on a value that the program reads. Words of weights were made to be folded.
func (s *folder) need(v *ir.Value, isWords bool) {
	if !s.isConstant(v) || s.kept[v] || slices.Contains(s.folded, v) {
		return
	}
	widens := v.Bytes() > smallResult && 2*v.Bytes() > 3*s.weight[v]
	if !v.Is(ir.Constant) && v.Len() > 0 && (isWords || s.weight[v] > 0 && !widens && !isFree(v)) {
		s.folded = append(s.folded, v)
		return
	}
	s.kept[v] = true
	for _, arg := range v.Op.Args {
		s.need(arg, false)
	}
}

// isFree reports whether v is a view that costs no more to read than a copy would.
func isFree(v *ir.Value) bool {
	if isViewOfMemory(v) {
		return true
	}
	switch v.Op.Kind {
	case ir.Broadcast:
		return true
	case ir.Reshape:
		return v.Op.Args[0].Is(ir.Constant)
	}
	source := v
	for source.Is(ir.Slice) || source.Is(ir.Transpose) || source.Is(ir.Reverse) {
		source = source.Op.Args[0]
	}
	if source.Is(ir.Reshape) {
		source = source.Op.Args[0]
	}
	// A product packs such a view straight from the weight.
	return source.Is(ir.Constant) && v.Bytes() >= largeView
}

// isViewOfMemory reports whether v is a view of a value that a pass has laid out to be read where it lies.
func isViewOfMemory(v *ir.Value) bool {
	for v.Op.Kind.Has(ir.StaticView) {
		v = v.Op.Args[0]
	}
	return v.Is(ir.InMemory)
}

// recipeOf gives the function that computes v from its weights.
func recipeOf(v *ir.Value, scratch *ir.Rewriter) *ir.Recipe {
	recipe, r, seen := &ir.Recipe{}, scratch.Sharing(ir.NewBuilder(), (*ir.Rewriter).Copy), map[*ir.Value]bool{}
	var visit func(v *ir.Value)
	visit = func(v *ir.Value) {
		if seen[v] {
			return
		}
		seen[v] = true
		if v.Is(ir.Constant) && v.Len() > mostInline {
			recipe.Args = append(recipe.Args, v.Literal())
			r.Bind([]*ir.Value{v}, []*ir.Value{r.Param(v.Type)})
			return
		}
		for _, arg := range v.Op.Args {
			visit(arg)
		}
		r.Visit(v.Op)
	}
	visit(v)
	recipe.Func = r.Finish("fold", r.Lookup(v))
	return recipe
}
