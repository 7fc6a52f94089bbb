package batch

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// smallArray is the most elements that are about as cheap to move as to address.
const smallArray = 16

// staysMap reports whether a divergent op gets the Lanes treatment, or waits for the pass that lowers the outer map.
func (l *lowering) staysMap(op *ir.Op) bool {
	// A map's results are new arrays, so each trip of a loop around it would copy a buffer that it updates.
	copies := func(result *ir.Value) bool { return l.inPlace[result] && result.Len() > 4*smallArray }
	if l.frame.mask != nil || op.CrossesLanes() || slices.ContainsFunc(op.Results, l.isSummed) {
		return false
	}
	return l.inner || !slices.ContainsFunc(op.Results, copies) && l.light(op)
}

// inLanes emits a ParallelFor around op alone.
func (l *lowering) inLanes(op *ir.Op) []*val {
	var passed, indexed, operands []*ir.Value
	for _, input := range l.stackedInputs(op) {
		if v := l.vals[input]; l.remote(v) && input.Len() > smallArray && onlyIndexed(op, input) {
			indexed = append(indexed, input)
		} else {
			passed, operands = append(passed, input), append(operands, l.rows(v))
		}
	}
	for _, input := range indexed {
		operands = append(operands, l.path(l.frame, l.vals[input].home))
	}
	if l.frame.count != nil {
		operands = append(operands, l.live(l.rowNumbers()))
	}

	changed := slices.DeleteFunc(ir.Axes(len(op.Results)), func(i int) bool { return op.Kind == ir.While && passesThrough(op, i) })
	params := ir.Each(operands, func(x *ir.Value) array.Type { return array.Of(x.DType, x.Shape[1:]...) })
	body := l.Region(prepend(array.Of(array.Int32), params), func(p []*ir.Value) []*ir.Value {
		for i, input := range passed {
			if l.vals[input].rowsOf == l.frame && input.Equal(p[0].Type) {
				p = ir.With(p, i+1, p[0])
			}
		}
		l.Bind(passed, p[1:1+len(passed)])
		l.borrowed = map[*ir.Value]borrowed{}
		for i, input := range indexed {
			l.borrowed[input] = borrowed{l.vals[input].data, p[1+len(passed)+i]}
		}
		defer func() { l.borrowed = nil }()
		return ir.Pick(l.keep(l.Rewriter, op, l.LookupAll(op.Args)), changed)
	})

	results := make([]*val, len(op.Results))
	if op.Kind == ir.While {
		results = ir.Each(op.Args, l.get)
	}
	for j, data := range l.Emit(ir.ParallelFor, ir.Lanes(l.frame.size), operands, body) {
		results[changed[j]] = l.bare(data)
	}
	return results
}

// stackedInputs lists, once each, the stacked operands and captures of op.
func (l *lowering) stackedInputs(op *ir.Op) []*ir.Value {
	inputs := l.stackedCaptures(op)
	for _, arg := range op.Args {
		if l.vals[arg] != nil && !slices.Contains(inputs, arg) {
			inputs = append(inputs, arg)
		}
	}
	return inputs
}

// onlyIndexed reports whether op uses x only to read parts of it.
func onlyIndexed(op *ir.Op, x *ir.Value) bool {
	reads := (op.Kind == ir.DynamicSlice || op.Kind == ir.Gather) && !slices.Contains(op.Args[1:], x)
	if !reads && slices.Contains(op.Args, x) {
		return false
	}
	return !slices.ContainsFunc(op.Regions, func(r *ir.Region) bool {
		return slices.Contains(r.Results, x) || slices.ContainsFunc(r.Ops, func(inner *ir.Op) bool { return !onlyIndexed(inner, x) })
	})
}

// borrowed is one lane's part of a stacked array, which is read where it lies.
type borrowed struct{ data, row *ir.Value }

// read emits a DynamicSlice or a Gather of the part.
func (part borrowed) read(b *ir.Builder, op *ir.Op, indices []*ir.Value) *ir.Value {
	if op.Kind == ir.DynamicSlice {
		box := b.Op(op.Kind, ir.Shape(prepend(1, op.Attr.(ir.Shape))), slices.Concat([]*ir.Value{part.data, part.row}, indices)...)
		return b.Reshape(box, op.Results[0].Shape...)
	}
	spec := op.Attr.(ir.GatherSpec)
	indexing, list := addressingRows(b, spec.Indexing, part.row, indices[0])
	return b.Op(op.Kind, ir.GatherSpec{Indexing: indexing, Sizes: prepend(1, spec.Sizes)}, part.data, list)
}
