package variable

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// InPlaceBytes is the size below which copying a variable is cheaper than logging a write.
const InPlaceBytes = 16 << 10

// PlanInPlace takes what Thread returned, and marks the large slots whose new
// value comes from the old by partial updates alone. It returns their aliases,
// and f with a record in the undo log before each such update.
func PlanInPlace(f *ir.Func, slots []Slot) (*ir.Func, []ir.Alias) {
	return planInPlace(f, slots, func(*lineage, *ir.Value) bool { return true }, logUpdate)
}

// planInPlace updates in place those of the parameters that suits accepts, and calls log before each update.
func planInPlace(f *ir.Func, slots []Slot, suits func(l *lineage, param *ir.Value) bool,
	log func(b *ir.Builder, op *ir.Op, args []*ir.Value, slot int),
) (*ir.Func, []ir.Alias) {
	var candidates []ir.Alias
	firstParam, result := len(f.Body.Params)-len(slots), len(f.Body.Results)
	for i, slot := range slices.Backward(slots) {
		if slot.Written {
			result--
			if slot.Bytes() >= InPlaceBytes {
				candidates = append(candidates, ir.Alias{Param: firstParam + i, Result: result})
			}
		}
	}
	if len(candidates) == 0 {
		return f, nil
	}
	l := lineage{source: make([]*ir.Value, f.NumValues), mixed: map[*ir.Value]bool{}}
	for _, c := range candidates {
		param := f.Body.Params[c.Param]
		l.source[param.ID] = param
	}
	l.follow(f.Body)
	var aliases []ir.Alias
	for _, c := range slices.Backward(candidates) {
		if param := f.Body.Params[c.Param]; l.source[f.Body.Results[c.Result].ID] == param && !l.mixed[param] && suits(&l, param) {
			slots[c.Param-firstParam].InPlace = true
			aliases = append(aliases, c)
		}
	}
	if len(aliases) == 0 {
		return f, nil
	}
	for _, param := range l.outlived(f) {
		slots[param.Index-firstParam].Outlived = true
	}
	return ir.Rewrite(f, func(w *ir.Rewriter, op *ir.Op, args []*ir.Value) []*ir.Value {
		if isUpdate(op) {
			if param := l.source[op.Results[0].ID]; param != nil && slots[param.Index-firstParam].InPlace {
				log(w.Builder, op, args, param.Index-firstParam)
			}
		}
		return w.Copy(op, args)
	}), aliases
}

// lineage finds the values that are a parameter after some partial updates.
type lineage struct {
	source []*ir.Value        // that parameter, by the value's ID
	mixed  map[*ir.Value]bool // parameters that control flow merges with other values
}

func (l *lineage) follow(r *ir.Region) {
	for _, op := range r.Ops {
		switch {
		case isUpdate(op):
			l.inherit(op.Results, op.Args)
		case op.Kind == ir.Call && len(op.Callee().Body.Ops) == 0: // It returns some of its arguments, and only carries a derivative.
			l.inherit(op.Results, ir.Each(op.Callee().Body.Results, func(param *ir.Value) *ir.Value { return op.Args[param.Index] }))
		case op.Kind == ir.While:
			for _, inner := range op.Regions {
				l.inherit(inner.Params, op.Args)
				l.follow(inner)
			}
			l.inherit(op.Results, op.Args)
			l.merge(op.Results, op.Regions[1].Results)
		case op.Kind == ir.Case:
			for _, inner := range op.Regions {
				l.follow(inner)
			}
			l.inherit(op.Results, op.Regions[0].Results)
			for _, inner := range op.Regions[1:] {
				l.merge(op.Results, inner.Results)
			}
		}
	}
}

// outlived lists the parameters of which a version, or a view of it, is read after the next version has been made.
func (l *lineage) outlived(f *ir.Func) (params []*ir.Value) {
	shown, replaced := map[*ir.Value]*ir.Value{}, map[*ir.Value]bool{} // the version that each view is of
	read := func(values []*ir.Value) {
		for _, v := range values {
			if version := cmp.Or(shown[v], v); replaced[version] {
				params = append(params, l.source[version.ID])
			}
		}
	}
	for _, op := range f.Body.Ops {
		if op.Kind.Has(ir.StaticView) || op.Kind == ir.Extent {
			shown[op.Results[0]] = cmp.Or(shown[op.Args[0]], op.Args[0])
			continue
		}
		read(op.Args)
		read(op.Captures())
		if isUpdate(op) && l.source[op.Args[0].ID] != nil {
			replaced[op.Args[0]] = true
		}
	}
	read(f.Body.Results)
	return params
}

func (l *lineage) inherit(heirs, from []*ir.Value) {
	for i, heir := range heirs {
		l.source[heir.ID] = l.source[from[i].ID]
	}
}

func (l *lineage) merge(values, others []*ir.Value) {
	for i, v := range values {
		if a, b := l.source[v.ID], l.source[others[i].ID]; a != b {
			l.mixed[a], l.mixed[b] = true, true
		}
	}
}

// isUpdate reports whether op changes windows of its first operand, in a way that logUpdate can record.
func isUpdate(op *ir.Op) bool {
	if spec, ok := op.Attr.(ir.ScatterSpec); ok {
		return len(op.Results) == 1 && len(spec.OperandBatchAxes) == 0 && spec.VectorAxis >= op.Args[1].Rank()-1
	}
	return op.Kind == ir.DynamicUpdateSlice
}

// logUpdate emits a host call that records the windows that op will overwrite. It
// replaces op's indices, in args, with the call's results, so that no schedule can
// put the write first.
func logUpdate(b *ir.Builder, op *ir.Op, args []*ir.Value, slot int) {
	old, indices, where := overwritten(b, op, args, args[0])
	host := &ir.Host{Role: ir.RoleUndo, Name: "undo_log", Results: ir.Types(indices), Run: logger(slot, &where)}
	copy(indices, b.Emit(ir.HostCall, host, slices.Concat([]*ir.Value{old}, indices)))
}

// overwritten reads from target the windows that op writes. indices is the part of args that places them.
func overwritten(b *ir.Builder, op *ir.Op, args []*ir.Value, target *ir.Value) (old *ir.Value, indices []*ir.Value, where windows) {
	if spec, ok := op.Attr.(ir.ScatterSpec); ok {
		where, indices = windows{ir.Repeat(1, target.Rank()), spec.IndexedAxes}, args[1:2]
		for i, axis := range spec.SpannedAxes(target.Rank()) {
			where.sizes[axis] = args[2].Shape[spec.WindowAxes[i]]
		}
		count := array.Count(ir.Pick(indices[0].Shape, spec.ListAxes(indices[0].Rank())))
		listed := ir.Indexing{WindowAxes: ir.Axes(target.Rank() + 1)[1:], IndexedAxes: where.axes, VectorAxis: 1}
		old = b.Op(ir.Gather, ir.GatherSpec{Indexing: listed, Sizes: where.sizes}, target, b.Reshape(indices[0], count, len(where.axes)))
	} else {
		where, indices = windows{args[1].Shape, ir.Axes(target.Rank())}, args[2:]
		old = b.Op(ir.DynamicSlice, ir.Shape(where.sizes), slices.Concat([]*ir.Value{target}, indices)...)
	}
	return old, indices, where
}
