package tensorflow

import (
	"io/fs"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/load/tensorflow/checkpoint"
	"github.com/weft/weft/internal/load/tensorflow/variables"
)

// A checkpoint's keys are not the names of variables. The model's restore op says which goes
// where, in TF1 and TF2 alike, so it is built like any graph. It is never run.

// savedTensor is a tensor of the checkpoint, or a part of one.
type savedTensor struct{ key, part string }

func (s *scope) restore(v *vertex, in []value) []value {
	out := s.refuse(v, "", in)
	keys, parts := in[1].literal, in[2].literal
	if keys == nil || len(keys.Strings) < len(out) {
		return out
	}
	for i := range out {
		out[i].saved = &savedTensor{key: keys.Strings[i]}
		if parts != nil && i < len(parts.Strings) {
			out[i].saved.part = parts.Strings[i]
		}
	}
	return out
}

// restore gives variables their values from the checkpoint.
func (f *File) restore(l *loader, restoreOp string, wanted []*resource) {
	if len(wanted) == 0 || restoreOp == "" {
		return
	}
	l.build(l.prune(nil, nil, []string{restoreOp}, nil))
	if !slices.ContainsFunc(wanted, func(r *resource) bool { return r.saved != nil }) {
		return
	}
	if _, err := fs.Stat(f.folder, "variables"); err != nil {
		fault.Raise(fault.ErrInvalid, "the SavedModel's variables folder, which holds its weights, is missing: copy the whole folder, not saved_model.pb alone")
	}
	reader := checkpoint.Open(f.folder, "variables/variables")
	defer reader.Close()
	keys := map[*variables.Table]*array.Array{}
	for _, r := range wanted {
		if r.saved == nil {
			continue
		}
		a := reader.Read(r.saved.key, r.saved.part)
		if r.table != nil { // Its keys come first.
			if keys[r.table] == nil {
				keys[r.table] = a
			} else {
				r.table.Restore(keys[r.table], a)
			}
			continue
		}
		declared := portOf(r.name, r.dtype, r.shape)
		// A reference variable whose shape is open states that of a scalar.
		declared.AnyRank = declared.AnyRank || declared.Rank() == 0
		if declared.Accept(a.Type) != nil {
			fault.Raise(fault.ErrInvalid, "the variable %q is %s, but the checkpoint holds %v, so it belongs to another model", r.name, declared.TypeText(), a.Type)
		}
		r.variable.Initial = a
	}
}
