package stablehlo

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/ir/mlir/bytecode"
	"github.com/weft/weft/internal/load/stablehlo/translate"
)

// refused is a model.Outliner.
type refused struct {
	*translate.Refused
	chosen []int // as for resultPorts
}

// outlineRefusal, when deferred, lets the error for ops that are not supported describe the model.
func outlineRefusal(err *error, chosen *[]int) {
	if placed, ok := errors.AsType[*fault.Error](*err); ok {
		if kind, ok := errors.AsType[*translate.Refused](placed); ok {
			placed.Kind = refused{kind, *chosen}
		}
	}
}

func (r refused) Outline() model.Outline {
	inputs, outputs, ops := r.Describe()
	o := model.Outline{Inputs: ports("arg", inputs), Outputs: resultPorts(outputs, r.chosen), Ops: ops}
	for _, err := range r.Refusals {
		i := slices.IndexFunc(o.Refusals, func(known model.Refusal) bool { return known.Op == err.Op && known.Reason == err.Message })
		if i < 0 {
			i, o.Refusals = len(o.Refusals), append(o.Refusals, model.Refusal{Op: err.Op, Reason: err.Message})
		}
		o.Refusals[i].Places = append(o.Refusals[i].Places, err.Pos.String())
	}
	return o
}

// metadataOf has the module's name, and as properties its attributes that are text, numbers or flags.
// exported is what data holds, if it is an export of JAX.
func metadataOf(module *translate.Module, data []byte, exported *bytecode.Exported) model.Metadata {
	m := model.Metadata{Properties: map[string]string{}}
	for key, value := range module.Attrs {
		switch value.(type) {
		case string, int64, float64, bool:
			m.Properties[strings.Clone(key)] = fmt.Sprint(value)
		}
	}
	m.Name = m.Properties["sym_name"]
	delete(m.Properties, "sym_name")
	if exported != nil {
		data, m.Properties["platforms"] = exported.Module, strings.Join(exported.Platforms, ",")
	}
	m.Producer, m.ProducerVersion, _ = strings.Cut(bytecode.Producer(data), "_v")
	return m
}
