package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/emit/aot"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/run/manifest"
)

var errTooManySizes = fmt.Errorf("--dim and --shape give over %d sizes", aot.MostSizes)

// shapeFlags fix the dimensions that a model leaves open.
type shapeFlags struct {
	shapes map[string][][]int // by input: one for all sizes, or one for each
	dims   manifest.Dims
}

// cutLast splits NAME=VALUE, where the name may hold anything.
func cutLast(text string) (name, value string, ok bool) {
	at := strings.LastIndex(text, "=")
	return text[:max(at, 0)], text[at+1:], at > 0
}

func parseLength(text string) (int, bool) {
	n, err := strconv.ParseUint(text, 10, 31)
	return int(n), err == nil
}

func (f *shapeFlags) addShape(text string) error {
	name, value, ok := cutLast(text)
	var shape []int
	if value != "" {
		for part := range strings.SplitSeq(value, "x") {
			n, valid := parseLength(part)
			shape, ok = append(shape, n), ok && valid
		}
	}
	if !ok {
		return errors.New("want NAME=1x3x224x224, or NAME= for a scalar")
	}
	if f.shapes == nil {
		f.shapes = map[string][][]int{}
	}
	f.shapes[name] = append(f.shapes[name], shape)
	return nil
}

func (f *shapeFlags) addDim(text string) error {
	name, value, ok := cutLast(text)
	if slices.ContainsFunc(f.dims, func(d manifest.Dim) bool { return d.Name == name }) {
		return fmt.Errorf("dimension %q is given twice; list its sizes as NAME=1,8", name)
	}
	d := manifest.Dim{Name: name}
	for part := range strings.SplitSeq(value, ",") {
		span, valid := parseSpan(part)
		if !ok || !valid {
			return errors.New("want NAME=8, NAME=1,8,32 or NAME=1..8")
		}
		d.Spans = append(d.Spans, span)
	}
	d.Spans = united(d.Spans)
	f.dims = append(f.dims, d)
	return nil
}

// parseSpan reads one length, or a range such as 1..8.
func parseSpan(text string) (_ manifest.Span, ok bool) {
	from, to, isRange := strings.Cut(text, "..")
	if !isRange {
		to = from
	}
	first, validFirst := parseLength(from)
	last, validLast := parseLength(to)
	return manifest.Span{First: first, Last: last}, validFirst && validLast && first <= last
}

// united sorts spans, and joins those that overlap. Lengths that are only listed side by side stay apart, and so static.
func united(spans []manifest.Span) (list []manifest.Span) {
	slices.SortFunc(spans, func(a, b manifest.Span) int { return a.First - b.First })
	for _, s := range spans {
		if last := len(list) - 1; last >= 0 && s.First <= list[last].Last {
			list[last].Last = max(list[last].Last, s.Last)
		} else {
			list = append(list, s)
		}
	}
	return list
}

// isRange reports whether the lengths of some --dim flag can share code.
func (f *shapeFlags) isRange() bool { return slices.ContainsFunc(f.dims, aot.IsRange) }

// first returns the flags with only the first length of each dimension.
func (f *shapeFlags) first() *shapeFlags {
	return &shapeFlags{f.shapes, ir.Each(f.dims, func(d manifest.Dim) manifest.Dim {
		return manifest.Dim{Name: d.Name, Spans: []manifest.Span{{First: d.At(0), Last: d.At(0)}}}
	})}
}

// sizes lists the inputs for each size: every combination of the --dim flags, for each round of the --shape flags.
// An array that does not come from a file has a type and no data.
func (f *shapeFlags) sizes(ports []model.Port, files map[string]*array.Array) (sizes []map[string]*array.Array, _ error) {
	rounds, err := f.rounds(ports)
	if err != nil {
		return nil, err
	}
	count := rounds
	for _, d := range f.dims {
		if err := f.requireOpen(d.Name, ports, files); err != nil {
			return nil, err
		}
		if d.Count() > aot.MostSizes/count {
			return nil, errTooManySizes
		}
		count *= d.Count()
	}
	if count > aot.MostSizes {
		return nil, errTooManySizes
	}
	lengths := make([]int32, len(f.dims))
	for round := range rounds {
		for combination := range f.dims.Count() {
			f.dims.Lengths(combination, lengths)
			choice := map[string]int{}
			for i, d := range f.dims {
				choice[d.Name] = int(lengths[i])
			}
			given := maps.Clone(files)
			for _, port := range ports {
				if f.shapes[port.Name] == nil && !f.followsDims(port, files) {
					continue
				}
				t, err := f.typeOf(port, round, choice)
				if err != nil {
					return nil, err
				}
				given[port.Name] = &array.Array{Type: t}
			}
			sizes = append(sizes, given)
		}
	}
	return sizes, nil
}

// followsDims reports whether the open dimensions of an input are left to --dim.
func (f *shapeFlags) followsDims(port model.Port, files map[string]*array.Array) bool {
	return f.shapes[port.Name] == nil && files[port.Name] == nil && port.Default == nil
}

// rounds is the number of times that --shape is given for each input that has it more than once.
func (f *shapeFlags) rounds(ports []model.Port) (int, error) {
	rounds := 1
	for _, name := range slices.Sorted(maps.Keys(f.shapes)) {
		if _, err := model.Find(ports, name); err != nil {
			return 0, fmt.Errorf("--shape: %w", err)
		}
		n := len(f.shapes[name])
		if n > 1 && rounds > 1 && n != rounds {
			return 0, fmt.Errorf("--shape: input %q has %d shapes, but another has %d", name, n, rounds)
		}
		rounds = max(rounds, n)
	}
	return rounds, nil
}

// requireOpen refuses a --dim that would do nothing.
func (f *shapeFlags) requireOpen(name string, ports []model.Port, files map[string]*array.Array) error {
	var open []string
	for _, port := range ports {
		for _, known := range aot.DimNames(port) {
			if known != "" && f.shapes[port.Name] == nil && files[port.Name] == nil && !slices.Contains(open, known) {
				open = append(open, known)
			}
		}
	}
	if !slices.Contains(open, name) {
		return fmt.Errorf("--dim: there is no open dimension %q; those left open are %q", name, open)
	}
	return nil
}

func (f *shapeFlags) typeOf(port model.Port, round int, lengths map[string]int) (array.Type, error) {
	t := array.Of(port.DType, slices.Clone(port.Shape)...)
	switch shapes := f.shapes[port.Name]; {
	case port.DType == 0:
		return t, fmt.Errorf("the model does not give the dtype of input %q: give it with --inputs or, to build, as a feed's type in --config", port.Name)
	case shapes != nil:
		t.Shape = shapes[round%len(shapes)]
	case port.AnyRank:
		return t, fmt.Errorf("the model does not give the shape of input %q: fix it with --shape %s=1x2x3", port.Name, port.Name)
	default:
		for axis, name := range aot.DimNames(port) {
			if length, found := lengths[name]; found {
				t.Shape[axis] = length
			} else if t.Shape[axis] == array.Open {
				return t, openDimension(port, name)
			}
		}
	}
	if err := t.Check(); err != nil {
		return t, fmt.Errorf("input %q: %w", port.Name, err)
	}
	return t, nil
}

func openDimension(port model.Port, name string) error {
	example := make([]string, len(port.Shape))
	for axis, length := range port.Shape {
		example[axis] = strconv.Itoa(cmp.Or(max(length, 0), 1))
	}
	advice := fmt.Sprintf("--shape %s=%s", port.Name, strings.Join(example, "x"))
	if name != "" {
		advice = fmt.Sprintf("--dim %s=1, or several sizes with --dim %[1]s=1,8, or the whole shape with %s", name, advice)
	}
	return fmt.Errorf("input %q is %s, with an open dimension: give its size with %s", port.Name, port.TypeText(), advice)
}
