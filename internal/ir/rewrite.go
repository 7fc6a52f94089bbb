package ir

import "cmp"

// A Rule emits what replaces op, whose operands have become args, and returns
// the values that replace its results. To keep op, it returns r.Copy(op, args).
type Rule func(r *Rewriter, op *Op, args []*Value) []*Value

// Rewriter copies ops of one function into a Builder, through a Rule.
type Rewriter struct {
	*Builder
	rule   Rule
	mapped []*Value // by the ID of the source's value
}

// NewRewriter returns a Rewriter of source's ops into b. A nil rule keeps every op.
func NewRewriter(b *Builder, source *Func, rule Rule) *Rewriter {
	if rule == nil {
		rule = (*Rewriter).Copy
	}
	return &Rewriter{Builder: b, rule: rule, mapped: make([]*Value, source.NumValues)}
}

// Onto returns a new Rewriter of the same source.
func (r *Rewriter) Onto(b *Builder, rule Rule) *Rewriter {
	return NewRewriter(b, &Func{NumValues: len(r.mapped)}, rule)
}

// Sharing is Onto without its cost: the two Rewriters share what the source's values have become, so use one at a time.
func (r *Rewriter) Sharing(b *Builder, rule Rule) *Rewriter {
	return &Rewriter{Builder: b, rule: rule, mapped: r.mapped}
}

// Rewrite returns f with rule applied to each op, in program order. Ops that the
// rule emits are not visited again, and called functions are not entered.
func Rewrite(f *Func, rule Rule) *Func {
	r := NewRewriter(NewBuilder(), f, rule)
	return r.Finish(f.Name, r.Inline(f.Body, r.Params(Types(f.Body.Params)))...)
}

// Lookup returns what a value of the source has become.
func (r *Rewriter) Lookup(old *Value) *Value { return r.mapped[old.ID] }

// LookupAll returns what values of the source have become.
func (r *Rewriter) LookupAll(old []*Value) []*Value {
	values := make([]*Value, len(old))
	for i, v := range old {
		values[i] = r.mapped[v.ID]
	}
	return values
}

// Bind makes values stand for the source's old ones from here on.
func (r *Rewriter) Bind(old, values []*Value) {
	for i, v := range old {
		r.mapped[v.ID] = values[i]
	}
}

// Visit applies the rule to one op of the source.
func (r *Rewriter) Visit(op *Op) {
	outer := r.Pos
	r.Pos = cmp.Or(op.Pos, outer) // what an importer builds apart takes the place where it is inlined
	r.Bind(op.Results, r.rule(r, op, r.LookupAll(op.Args)))
	r.Pos = outer
}

// Inline rewrites a region of the source into the current one, with args for its parameters.
func (r *Rewriter) Inline(old *Region, args []*Value) []*Value {
	r.Bind(old.Params, args)
	for _, op := range old.Ops {
		r.Visit(op)
	}
	return r.LookupAll(old.Results)
}

// CopyRegion rewrites a region of the source into a new one.
func (r *Rewriter) CopyRegion(old *Region) *Region {
	return r.Region(Types(old.Params), func(params []*Value) []*Value { return r.Inline(old, params) })
}

// Copy emits op with other operands. The rule applies inside its regions.
func (r *Rewriter) Copy(op *Op, args []*Value) []*Value {
	var regions []*Region
	for _, old := range op.Regions {
		regions = append(regions, r.CopyRegion(old))
	}
	return r.Emit(op.Kind, op.Attr, args, regions...)
}
