package runner

import (
	"maps"
	"slices"
	"strings"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/front/tree"
)

// pair is a result that is an input of the next call.
type pair struct {
	result, input model.Port
	at            int // the input's position
}

// usualPrefixes has the start of the name of a result, and of its input, as exporters of decoders write them.
var usualPrefixes = [][2]string{{"present", "past_key_values"}, {"present", "past"}}

// usualPairs gives the name of the input for each result that has one by those conventions.
func usualPairs(source model.Source) map[string]string {
	names := map[string]string{}
	for _, result := range source.Outputs() {
		for _, prefixes := range slices.Backward(usualPrefixes) {
			rest, found := strings.CutPrefix(result.Name, prefixes[0])
			if found && slices.ContainsFunc(source.Inputs(), func(p model.Port) bool { return p.Name == prefixes[1]+rest }) {
				names[result.Name] = prefixes[1] + rest
			}
		}
	}
	return names
}

// pairsOf checks a map from the names of results to those of inputs, and lists it in the order of the former.
func pairsOf(source model.Source, names map[string]string) (pairs []pair, err error) {
	if len(names) == 0 {
		if names = usualPairs(source); len(names) == 0 {
			return nil, fault.New(fault.ErrInvalid, "the model has no result present… with an input past_key_values… or past…: say which result feeds which input")
		}
	}
	inputs, results := source.Inputs(), source.Outputs()
	for _, name := range slices.Sorted(maps.Keys(names)) {
		i := slices.IndexFunc(results, func(p model.Port) bool { return p.Name == name })
		if i < 0 {
			return nil, fault.New(fault.ErrInvalid, "the model has no result %q", name)
		}
		p := pair{result: results[i]}
		if p.at, err = model.Find(inputs, names[name]); err != nil {
			return nil, err
		}
		p.input = inputs[p.at]
		if other := slices.IndexFunc(pairs, func(q pair) bool { return q.at == p.at }); other >= 0 {
			return nil, fault.New(fault.ErrInvalid, "the results %q and %q both feed the input %q", pairs[other].result.Name, name, p.input.Name)
		}
		pairs = append(pairs, p)
	}
	return pairs, nil
}

// check refuses a result that no call could take as the input.
func (p pair) check(result array.Type, rank int) error {
	if result.DType != p.input.DType || result.Rank() != rank {
		return fault.New(fault.ErrInvalid, "the result %q is %v, and cannot feed the input %q, which is %s", p.result.Name, result, p.input.Name, p.input.TypeText())
	}
	return nil
}

// start gives the value of an input for which a conversation has been given none: its default, or else an empty array.
// An open dimension takes the length that the call's own inputs have under its name. Any other is 0.
func start[Tensor any](port model.Port, ports []model.Port, in map[string]Tensor) (*array.Array, error) {
	if port.Default != nil {
		return port.Default.Clone(), nil
	}
	lengths := map[string]int{}
	for _, other := range ports {
		if v := tree.Unwrap(in[other.Name]); v != nil && v.Type().Rank() == len(other.Dims) {
			for axis, name := range other.Dims {
				lengths[name] = v.Type().Shape[axis]
			}
		}
	}
	shape := slices.Clone(port.Shape)
	for axis, name := range port.OpenAxes().Names {
		if name != "" {
			shape[axis] = lengths[name]
		}
	}
	if !slices.Contains(shape, 0) {
		return nil, fault.New(fault.ErrInvalid, "the input %q is %s, and has no dimension of its own that can be empty: start the conversation with a tensor for it", port.Name, port.TypeText())
	}
	return array.New(array.Of(port.DType, shape...)), nil
}
