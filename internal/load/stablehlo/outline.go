package stablehlo

import (
	"errors"
	"slices"

	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/load/stablehlo/translate"
)

// refused is a model.Outliner.
type refused struct{ *translate.Refused }

// outlineRefusal, when deferred, lets the error for ops that are not supported describe the model.
func outlineRefusal(err *error) {
	if placed, ok := errors.AsType[*fault.Error](*err); ok {
		if kind, ok := errors.AsType[*translate.Refused](placed); ok {
			placed.Kind = refused{kind}
		}
	}
}

func (r refused) Outline() model.Outline {
	inputs, outputs, ops := r.Describe()
	o := model.Outline{Inputs: ports("arg", inputs), Outputs: ports("out", outputs), Ops: ops}
	for _, err := range r.Refusals {
		i := slices.IndexFunc(o.Refusals, func(known model.Refusal) bool { return known.Op == err.Op && known.Reason == err.Message })
		if i < 0 {
			i, o.Refusals = len(o.Refusals), append(o.Refusals, model.Refusal{Op: err.Op, Reason: err.Message})
		}
		o.Refusals[i].Places = append(o.Refusals[i].Places, err.Pos.String())
	}
	return o
}
