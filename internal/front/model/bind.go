package model

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir/open"
)

// Bind puts named inputs in the order of ports and checks them. It also returns
// their types, in the same order.
func Bind[T any](ports []Port, given map[string]T, typeOf func(T) array.Type) ([]T, []array.Type, error) {
	inputs, err := Order(ports, given)
	if err != nil {
		return nil, nil, err
	}
	types := make([]array.Type, len(ports))
	for i, port := range ports {
		types[i] = typeOf(inputs[i])
		if err := port.Accept(types[i]); err != nil {
			return nil, nil, err
		}
	}
	return inputs, types, nil
}

// Order puts named inputs in the order of ports. Every port needs an input, and
// every input a port.
func Order[T any](ports []Port, given map[string]T) ([]T, error) {
	inputs := make([]T, len(ports))
	var missing []Port
	for i, port := range ports {
		input, found := given[port.Name]
		if !found {
			missing = append(missing, port)
		}
		inputs[i] = input
	}
	if len(given) > len(ports)-len(missing) {
		for _, name := range slices.Sorted(maps.Keys(given)) {
			if index(ports, name) < 0 {
				return nil, unknownInput(name, ports, missing)
			}
		}
	}
	switch len(missing) {
	case 0:
		return inputs, nil
	case 1:
		return nil, fault.New(fault.ErrInvalid, "missing input %s", list(missing))
	default:
		return nil, fault.New(fault.ErrInvalid, "missing inputs %s", list(missing))
	}
}

// Find returns the position of the input with this name.
func Find(ports []Port, name string) (int, error) {
	if i := index(ports, name); i >= 0 {
		return i, nil
	}
	return 0, unknownInput(name, ports, nil)
}

func index(ports []Port, name string) int {
	return slices.IndexFunc(ports, func(p Port) bool { return p.Name == name })
}

// Accept reports why an input of type t does not suit the port.
func (p Port) Accept(t array.Type) error {
	var wrong string
	switch fits := p.Fits(t.Shape); {
	case t.DType != p.DType && !fits:
		wrong = "dtype and shape"
	case t.DType != p.DType:
		wrong = "dtype"
	case !fits:
		wrong = "shape"
	default:
		return nil
	}
	return fault.New(fault.ErrInvalid, "input %q has the wrong %s: got %v, want %s", p.Name, wrong, t, p.TypeText())
}

// Fits reports whether shape is the port's, with any size for an Open dimension.
func (p Port) Fits(shape []int) bool {
	return p.AnyRank || slices.EqualFunc(p.Shape, shape, func(want, got int) bool { return want == array.Open || want == got })
}

// TypeText spells the type as in float32[batch,?,3].
func (p Port) TypeText() string {
	dims := make([]string, len(p.Shape))
	for i, dim := range p.Shape {
		switch {
		case dim != array.Open:
			dims[i] = strconv.Itoa(dim)
		case i < len(p.Dims) && p.Dims[i] != "":
			dims[i] = p.Dims[i]
		default:
			dims[i] = "?"
		}
	}
	if p.AnyRank {
		dims = []string{"…"}
	}
	return p.DType.String() + "[" + strings.Join(dims, ",") + "]"
}

// IsOpen reports whether inputs of more than one shape fit the port.
func (p Port) IsOpen() bool { return p.AnyRank || slices.Contains(p.Shape, array.Open) }

// OpenAxes names the port's open dimensions.
func (p Port) OpenAxes() open.Axes {
	axes := open.Axes{Any: p.AnyRank, Of: p.Name}
	for axis, dim := range p.Shape {
		switch {
		case dim != array.Open:
			axes.Names = append(axes.Names, "")
		case axis < len(p.Dims) && p.Dims[axis] != "":
			axes.Names = append(axes.Names, p.Dims[axis])
		default:
			axes.Names = append(axes.Names, open.Unnamed(p.Name, axis))
		}
	}
	return axes
}

// FillDefaults adds to given, by way of wrap, the default of each port that has one and no input.
func FillDefaults[T any](ports []Port, given map[string]T, wrap func(*array.Array) T) {
	for _, port := range ports {
		if _, found := given[port.Name]; !found && port.Default != nil {
			given[port.Name] = wrap(port.Default)
		}
	}
}

// list describes the first few ports.
func list(ports []Port) string {
	const most = 6
	var items []string
	for _, port := range ports[:min(len(ports), most)] {
		items = append(items, strconv.Quote(port.Name)+" ("+port.TypeText()+")")
	}
	text := strings.Join(items, ", ")
	if len(ports) > most {
		text += " and " + strconv.Itoa(len(ports)-most) + " more"
	}
	return text
}

// unknownInput takes name for a misspelling of one of the missing ports, if it is near one.
func unknownInput(name string, ports, missing []Port) error {
	if len(ports) == 0 {
		return fault.New(fault.ErrInvalid, "unknown input %q: the model takes no inputs", name)
	}
	if len(missing) == 0 {
		return fault.New(fault.ErrInvalid, "unknown input %q: the model takes %s", name, list(ports))
	}
	distance := func(p Port) int { return editDistance(strings.ToLower(name), strings.ToLower(p.Name)) }
	nearest := slices.MinFunc(missing, func(a, b Port) int { return distance(a) - distance(b) })
	if distance(nearest) <= len(nearest.Name)/2 {
		return fault.New(fault.ErrInvalid, "unknown input %q: did you mean %q, which is missing?", name, nearest.Name)
	}
	return fault.New(fault.ErrInvalid, "unknown input %q: the model is missing %s", name, list(missing))
}

// editDistance counts the insertions, deletions and substitutions that turn a into b.
func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			substitute := diagonal
			if a[i] != b[j] {
				substitute++
			}
			diagonal = row[j+1]
			row[j+1] = min(substitute, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
