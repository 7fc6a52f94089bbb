package tensorflow

import (
	"io/fs"
	"slices"

	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/load/tensorflow/checkpoint"
)

// A checkpoint's keys are not the names of variables. The model's restore op says which goes
// where, in TF1 and TF2 alike, so it is built like any graph. It is never run.

// savedTensor is a tensor of the checkpoint, or a part of one.
type savedTensor struct{ key, part string }

func (s *scope) restore(v *vertex, in []value) []value {
	out := s.refuse(v, "", in)
	keys, parts := in[1].texts, in[2].texts
	if keys == nil || parts == nil || len(*keys) == 0 {
		return out
	}
	for i := range out {
		out[i].saved = &savedTensor{keys.at(i), parts.at(i)}
	}
	return out
}

// at gives an element. The last stands for all after it.
func (t texts) at(i int) string {
	if len(t) == 0 {
		return ""
	}
	return t[min(i, len(t)-1)]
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
	for _, r := range wanted {
		if r.saved == nil {
			continue
		}
		a := reader.Read(r.saved.key, r.saved.part)
		declared := portOf(r.name, r.dtype, r.shape)
		// A reference variable whose shape is open states that of a scalar.
		declared.AnyRank = declared.AnyRank || declared.Rank() == 0
		if declared.Accept(a.Type) != nil {
			fault.Raise(fault.ErrInvalid, "the variable %q is %s, but the checkpoint holds %v, so it belongs to another model", r.name, declared.TypeText(), a.Type)
		}
		r.variable.Initial = a
	}
}
