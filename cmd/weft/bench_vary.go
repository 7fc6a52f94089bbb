package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/emit/aot"
	"github.com/weft/weft/internal/front/model"
)

// varyFlags say how the inputs change from call to call.
type varyFlags struct {
	dims  []varied
	fresh []string
	seed  uint64
}

// varied is the value of a --vary flag. Its length is drawn from low to high, and added to that of an earlier one if it follows that.
type varied struct {
	name      string
	low, high int
	follows   int // an index, or -1
}

func (f *varyFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Func("vary", "give an open dimension a new length on each call, as `NAME=LOW..HIGH`, or as NAME=EARLIER+1; it may be repeated", f.addDim)
	flags.StringSliceVar(&f.fresh, "fresh", nil, "draw the elements of the inputs `A,B` anew on each call, from those that were given")
	flags.Uint64Var(&f.seed, "seed", 0, "draw for --vary and --fresh from the seed `N`")
}

func (f *varyFlags) index(name string) int {
	return slices.IndexFunc(f.dims, func(d varied) bool { return d.name == name })
}

func (f *varyFlags) addDim(text string) error {
	name, value, ok := cutLast(text)
	if f.index(name) >= 0 {
		return fmt.Errorf("dimension %q is given twice", name)
	}
	d, valid := f.parseFollower(value)
	if !valid {
		span, isSpan := parseSpan(value)
		d, valid = varied{low: span.First, high: span.Last, follows: -1}, isSpan
	}
	if !ok || !valid {
		return errors.New("want NAME=16..128, or NAME=EARLIER or NAME=EARLIER+1 for the dimension of an earlier --vary")
	}
	d.name = name
	f.dims = append(f.dims, d)
	return nil
}

func (f *varyFlags) parseFollower(text string) (_ varied, ok bool) {
	if i := f.index(text); i >= 0 { // A name may itself hold a plus.
		return varied{follows: i}, true
	}
	at := strings.LastIndex(text, "+")
	if at < 0 {
		return varied{}, false
	}
	more, ok := parseLength(text[at+1:])
	leader := f.index(text[:at])
	return varied{low: more, high: more, follows: leader}, ok && leader >= 0
}

// variation makes the inputs of one call after another, from those that were given.
type variation struct {
	dims   []varied
	given  []*array.Array
	axes   [][]int // for each axis of each input, an index into dims, or -1
	fresh  []bool
	random *rand.Rand
}

// variation is nil if the flags ask for none.
func (f *varyFlags) variation(ports []model.Port, in *inputs) (*variation, error) {
	if len(f.dims)+len(f.fresh) == 0 {
		return nil, nil
	}
	if len(f.dims) > 0 && in.transformed() {
		return nil, errors.New("--vary cannot be used with --vmap, --grad or --shard, which compile for the shapes that were given")
	}
	v := &variation{dims: f.dims, given: in.arrays, fresh: make([]bool, len(ports)), random: rand.New(rand.NewPCG(f.seed, 0))}
	for _, name := range f.fresh {
		i, err := model.Find(ports, name)
		if err != nil {
			return nil, fmt.Errorf("--fresh: %w", err)
		}
		v.fresh[i] = true
	}
	if err := v.findAxes(ports, f); err != nil {
		return nil, fmt.Errorf("--vary: %w", err)
	}
	return v, nil
}

// findAxes fills in v.axes. An open axis goes by the name of its dimension, or by INPUT:AXIS.
func (v *variation) findAxes(ports []model.Port, f *varyFlags) error {
	var open []string
	used := make([]bool, len(v.dims))
	for i, port := range ports {
		axes := slices.Repeat([]int{-1}, v.given[i].Rank())
		v.axes = append(v.axes, axes)
		for axis := 0; axis < len(axes) && len(v.dims) > 0; axis++ {
			if !port.AnyRank && port.Shape[axis] != array.Open {
				continue
			}
			place := port.Name + ":" + strconv.Itoa(axis)
			name := place
			if !port.AnyRank && aot.DimNames(port)[axis] != "" {
				name = aot.DimNames(port)[axis]
			}
			if !slices.Contains(open, name) {
				open = append(open, name)
			}
			if axes[axis] = f.index(place); axes[axis] < 0 {
				axes[axis] = f.index(name)
			}
			if axes[axis] < 0 {
				continue
			}
			used[axes[axis]] = true
			if v.given[i].Shape[axis] == 0 {
				return fmt.Errorf("input %q is %v, and has no elements to repeat along %s", port.Name, v.given[i].Type, name)
			}
		}
	}
	switch i := slices.Index(used, false); {
	case i < 0:
		return nil
	case len(open) == 0:
		return errors.New("the model has no open dimension")
	default:
		return fmt.Errorf("%q is none of the open dimensions, which are %s", v.dims[i].name, strings.Join(open, ", "))
	}
}

// next returns the inputs of the next call.
func (v *variation) next() (arrays []*array.Array, err error) {
	defer fault.Catch(&err)
	lengths := make([]int, len(v.dims))
	for i, d := range v.dims {
		lengths[i] = d.low + int(v.random.Int64N(int64(d.high-d.low)+1))
		if d.follows >= 0 {
			lengths[i] += lengths[d.follows]
		}
	}
	for i, a := range v.given {
		for axis, dim := range v.axes[i] {
			if dim >= 0 {
				a = resized(a, axis, lengths[dim])
			}
		}
		if v.fresh[i] {
			a = v.drawn(a)
		}
		arrays = append(arrays, a)
	}
	return arrays, nil
}

// resized cuts an axis of a to a length, or repeats it as often as that needs.
func resized(a *array.Array, axis, length int) *array.Array {
	t := array.Of(a.DType, slices.Clone(a.Shape)...)
	t.Shape[axis] = length
	if err := t.Check(); err != nil {
		panic(err)
	}
	result := array.NewSpelled(t)
	if t.Len() == 0 {
		return result
	}
	rows := array.Count(t.Shape[:axis])
	if a.DType == array.String {
		repeatRows(result.Strings, a.Strings, rows)
	} else {
		repeatRows(result.Data, a.Data, rows)
	}
	return result
}

// repeatRows fills each row of result with the same row of given, over and over.
func repeatRows[T any](result, given []T, rows int) {
	from, to := len(given)/rows, len(result)/rows
	for row := range rows {
		for part := range slices.Chunk(result[row*to:][:to], from) {
			copy(part, given[row*from:])
		}
	}
}

// drawn returns an array like a, each of whose elements is one of a's, so that indices and tokens stay valid.
// A vector of ascending integers, such as offsets, stays ascending, and keeps its first and last.
func (v *variation) drawn(a *array.Array) *array.Array {
	picks := make([]int, a.Len())
	for i := range picks {
		picks[i] = v.random.IntN(len(picks))
	}
	if ascends(a) {
		picks[0], picks[len(picks)-1] = 0, len(picks)-1
		slices.Sort(picks)
	}
	result := array.NewSpelled(a.Type)
	for i, pick := range picks {
		result.CopyElement(i, a, pick)
	}
	return result
}

func ascends(a *array.Array) bool {
	if a.Rank() != 1 || a.Len() == 0 || !a.DType.Is(array.Integer) {
		return false
	}
	for i := 1; i < a.Len(); i++ {
		if a.Int(i) < a.Int(i-1) {
			return false
		}
	}
	return true
}
