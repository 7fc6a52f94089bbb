package simplify

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

type scopeKind uint8

const (
	branchScope scopeKind = iota // may not run, so ops stay inside
	loopScope                    // invariant ops move out
	scalarScope                  // a combiner or comparator, which shares no op with the outside
)

// scope is a region under construction.
type scope struct {
	region *ir.Region
	depth  int
	floor  int // the depth of the outermost scope that ops can move to
	wall   int // the depth of the outermost scope whose ops can be shared
	closed bool
	inMap  bool
}

func (s *simplifier) current() *scope { return s.scopes[len(s.scopes)-1] }

func (s *simplifier) open(kind scopeKind) {
	s.b.Open()
	outer := s.current()
	inner := &scope{region: s.b.Current(), depth: outer.depth + 1, floor: outer.floor, wall: outer.wall, inMap: outer.inMap}
	if kind != loopScope {
		inner.floor = inner.depth
	}
	if kind == scalarScope {
		inner.wall = inner.depth
	}
	s.scopes = append(s.scopes, inner)
}

func (s *simplifier) close(results []*ir.Value) *ir.Region {
	inner := s.current()
	inner.closed = true
	s.scopes = s.scopes[:inner.depth]
	inner.region.Ops = slices.DeleteFunc(inner.region.Ops, func(op *ir.Op) bool {
		return len(op.Results) > 0 && s.of(op.Results[0]).scope != inner
	})
	return s.b.Close(results...)
}

// visible reports whether the current scope may use v in place of a new op.
func (s *simplifier) visible(v *ir.Value) bool {
	home := s.of(v).scope
	return !home.closed && home.depth >= s.current().wall
}

// localise gives a combiner or comparator its own copy of the constants among values.
func (s *simplifier) localise(values []*ir.Value) []*ir.Value {
	if s.current().wall > 0 {
		for i, v := range values {
			if v.Is(ir.Constant) && !s.visible(v) {
				values[i] = s.constant(v.Literal())
			}
		}
	}
	return values
}

// hoist moves op out of the loops whose state it does not depend on. What is
// cheaper to compute than to load stays, until a costlier op takes it along.
func (s *simplifier) hoist(op *ir.Op) {
	here := s.current()
	if here.floor == here.depth || !op.Speculable() {
		return
	}
	level := here.floor
	for _, v := range op.Inputs() {
		level = max(level, s.of(v).level)
	}
	for _, v := range op.Results {
		s.of(v).level = level
	}
	if !s.of(op.Results[0]).virtual() {
		s.move(op, s.scopes[level])
	}
}

// move puts op, after what it needs, at the end of an enclosing scope. Its old scope drops it on closing.
func (s *simplifier) move(op *ir.Op, to *scope) {
	if s.of(op.Results[0]).scope == to {
		return
	}
	for _, v := range op.Inputs() {
		if s.of(v).scope.depth > to.depth {
			s.move(v.Op, to)
		}
	}
	to.region.Ops = append(to.region.Ops, op)
	for _, v := range op.Results {
		s.of(v).scope = to
	}
}
