package translate

import (
	"fmt"
	"maps"
	"slices"

	"github.com/weft/weft/internal/base/limit"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/mlir/syntax"
)

// Choice takes the number of the entry function's Outputs, and gives the positions of those that are wanted.
type Choice func(outputs int) []int

// pruner copies functions without the ops that some of their results do not need. It runs before the survey, so
// those ops are not refused. It leaves whatever is malformed for the survey to report.
type pruner struct {
	*Module
	copies     map[string]*pruned // by name; nil while one is being made
	ops, depth int
}

// pruned is a copy of a function, and the positions of the parameters that it still reads.
type pruned struct {
	*syntax.Op
	reads []int
}

// choose replaces the entry function with one that gives only some Outputs, and notes the Inputs that it does not read.
func (m *Module) choose(choice Choice) {
	if !returns(m.entry) {
		return
	}
	body := m.entry.Regions[0]
	ops, results := untupled(body.Ops)
	p := &pruner{Module: m, copies: map[string]*pruned{}}
	entry := p.function(m.entry, ops, ir.Pick(results, choice(len(results))))
	m.entry = entry.Op
	for i, param := range body.Params[min(len(m.bound), len(body.Params)):] {
		unread := !slices.Contains(entry.reads, len(m.bound)+i)
		for range param.Type.AppendLeaves(nil) {
			m.Unread = append(m.Unread, unread)
		}
	}
}

// returns reports whether a function has a body that ends as it should.
func returns(f *syntax.Op) bool {
	return len(f.Regions) == 1 && len(f.Regions[0].Ops) > 0 && isTerminator(f.Regions[0].Ops[len(f.Regions[0].Ops)-1])
}

// untupled takes a body, and gives its ops but the last, and each tensor that it returns, taken out of any tuple.
func untupled(body []*syntax.Op) (ops []*syntax.Op, tensors []*syntax.Value) {
	end := body[len(body)-1]
	ops = slices.Clone(body[:len(body)-1])
	var add func(v *syntax.Value)
	add = func(v *syntax.Value) {
		if v.Type.Kind != syntax.Tuple {
			if v.Type.Kind != syntax.Token {
				tensors = append(tensors, v)
			}
			return
		}
		maker := slices.IndexFunc(ops, func(op *syntax.Op) bool { return op.Name == "stablehlo.tuple" && slices.Contains(op.Results, v) })
		for i, part := range syntax.NewValues(v.Type.Parts) {
			if maker >= 0 && i < len(ops[maker].Operands) && ops[maker].Operands[i].Type.Equal(part.Type) {
				part = ops[maker].Operands[i]
			} else {
				ops = append(ops, &syntax.Op{
					Name: "stablehlo.get_tuple_element", Operands: []*syntax.Value{v}, Results: []*syntax.Value{part},
					Attrs: syntax.Dict{"index": int64(i)}, Pos: end.Pos,
				})
			}
			add(part)
		}
	}
	for _, v := range end.Operands {
		add(v)
	}
	return ops, tensors
}

// function makes a copy of f that returns results, with those of ops that they need, and the checks of shapes.
func (p *pruner) function(f *syntax.Op, ops []*syntax.Op, results []*syntax.Value) *pruned {
	body, live := f.Regions[0], map[*syntax.Value]bool{}
	end := *body.Ops[len(body.Ops)-1]
	end.Operands = results
	kept := []*syntax.Op{&end}
	markUses(&end, live)
	p.ops += len(ops)
	for _, op := range slices.Backward(ops) {
		wanted := liveAmong(op.Results, live)
		if len(wanted) == 0 && op.Attrs["call_target_name"] != "shape_assertion" {
			continue
		}
		if op.Name == "func.call" && len(wanted) < len(op.Results) {
			op = p.call(op, wanted)
		}
		kept = append(kept, op)
		markUses(op, live)
	}
	slices.Reverse(kept)
	return &pruned{withBody(f, body.Params, kept), liveAmong(body.Params, live)}
}

// call returns a call that gives only some results of op, and takes only the operands that those need.
func (p *pruner) call(op *syntax.Op, wanted []int) *syntax.Op {
	name, _ := op.Attrs["callee"].(string)
	f := p.functions[name]
	if f == nil || !returns(f) || p.ops > limit.Ops || p.depth > limit.CallDepth {
		return op
	}
	body := f.Regions[0]
	last := len(body.Ops) - 1
	if len(body.Params) != len(op.Operands) || len(body.Ops[last].Operands) != len(op.Results) {
		return op
	}
	name = fmt.Sprint(name, wanted)
	callee, begun := p.copies[name]
	if !begun {
		p.copies[name], p.depth = nil, p.depth+1
		callee = p.function(f, body.Ops[:last], ir.Pick(body.Ops[last].Operands, wanted))
		callee.Op = withBody(callee.Op, ir.Pick(body.Params, callee.reads), callee.Regions[0].Ops)
		callee.Attrs["sym_name"] = name
		p.copies[name], p.functions[name], p.depth = callee, callee.Op, p.depth-1
	}
	if callee == nil { // it is recursive
		return op
	}
	call := *op
	call.Operands, call.Results, call.Attrs = ir.Pick(op.Operands, callee.reads), ir.Pick(op.Results, wanted), maps.Clone(op.Attrs)
	call.Attrs["callee"] = name
	return &call
}

// withBody returns a copy of a function with other parameters and ops, and the type to match.
func withBody(f *syntax.Op, params []*syntax.Value, ops []*syntax.Op) *syntax.Op {
	typeOf := func(v *syntax.Value) *syntax.Type { return v.Type }
	changed := *f
	changed.Regions, changed.Attrs = []*syntax.Region{{Params: params, Ops: ops}}, maps.Clone(f.Attrs)
	changed.Attrs["function_type"] = &syntax.Type{Kind: syntax.Function, Parts: ir.Each(params, typeOf), Results: ir.Each(ops[len(ops)-1].Operands, typeOf)}
	return &changed
}

func markUses(op *syntax.Op, live map[*syntax.Value]bool) {
	for _, v := range op.Operands {
		live[v] = true
	}
	for _, r := range op.Regions {
		for _, inner := range r.Ops {
			markUses(inner, live)
		}
	}
}

func liveAmong(values []*syntax.Value, live map[*syntax.Value]bool) (positions []int) {
	for i, v := range values {
		if live[v] {
			positions = append(positions, i)
		}
	}
	return positions
}
