package main

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/npy"
	"github.com/weft/weft/internal/base/safetensors"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/pass/autodiff"
	"github.com/weft/weft/internal/pass/batch"
)

// inputs are the arrays for a model's ports, in their order.
type inputs struct {
	sharding
	arrays []*array.Array // for build, some have a type and no data
	vmap   batch.Mapping
	wrt    []int    // the arrays whose gradients are asked for
	notes  []string // one for each array that was converted
}

// loadBoth reads the model and the inputs that flags name. took is the time that the model needed.
func loadBoth(modelPath string, flags *programFlags) (_ model.Source, _ *inputs, took time.Duration, err error) {
	given, err := readFiles(flags)
	if err != nil {
		return nil, nil, 0, err
	}
	start := time.Now()
	source, err := loadModel(modelPath, flags.modelFlags, given)
	if err != nil {
		return nil, nil, 0, err
	}
	took = time.Since(start)
	in, err := bindInputs(source.Inputs(), given, flags)
	return source, in, took, err
}

// bindInputs checks the given arrays against ports.
func bindInputs(ports []model.Port, given map[string]*array.Array, flags *programFlags) (_ *inputs, err error) {
	model.FillDefaults(ports, given, func(a *array.Array) *array.Array { return a })
	in := &inputs{vmap: batch.Mapping{Mapped: make([]bool, len(ports)), Repeated: make([]bool, len(ports)), Axis: flags.vmapAxis, Chunk: flags.chunk}}
	if in.arrays, err = model.Order(ports, given); err != nil {
		return nil, err
	}
	if err := in.shardOver(ports, flags.shardFlags); err != nil {
		return nil, fmt.Errorf("--shard: %w", err)
	}
	if err := in.mapOver(ports, flags.vmap); err != nil {
		return nil, fmt.Errorf("--vmap: %w", err)
	}
	if err := in.differentiateBy(ports, flags.grad); err != nil {
		return nil, fmt.Errorf("--grad: %w", err)
	}
	for i, port := range ports {
		if in.vmap.Mapped[i] && !port.AnyRank {
			if axis := in.vmap.AxisOf(len(port.Shape) + 1); axis < 0 || axis > len(port.Shape) {
				return nil, fmt.Errorf("--vmap: input %q is %v, but must have one axis more than the model's %v", port.Name, in.arrays[i].Type, port.Shape)
			}
			port.Shape, port.Dims = in.vmap.Shape(i, port.Shape), nil
		}
		if a := in.partType(i); narrows(a.DType, port.DType) && port.Fits(a.Shape) {
			if err := in.convert(i, port); err != nil {
				return nil, err
			}
		}
		if err := port.Accept(in.partType(i)); err != nil {
			if slices.Contains(in.split, i) {
				return nil, fmt.Errorf("%w, once --shard has split it in %d", err, in.replicas)
			}
			if in.vmap.Mapped[i] {
				return nil, fmt.Errorf("%w, counting the axis of --vmap", err)
			}
			return nil, err
		}
	}
	return in, nil
}

func readFiles(flags *programFlags) (map[string]*array.Array, error) {
	given := map[string]*array.Array{}
	for _, path := range flags.archives {
		read := npy.ReadArchiveFile
		if isSafetensors(path) {
			read = safetensors.ReadFile
		}
		arrays, err := read(path)
		if err != nil {
			return nil, err
		}
		for name, a := range arrays {
			if given[name] != nil {
				return nil, fmt.Errorf("%s: input %q is in an earlier --inputs file too", path, name)
			}
			given[name] = a
		}
	}
	for _, file := range flags.files {
		a, err := npy.ReadFile(file.path)
		if err != nil {
			return nil, err
		}
		given[file.name] = a
	}
	return given, nil
}

// isSafetensors goes by the name or else, unless that would use up a pipe, by the content.
func isSafetensors(path string) bool {
	if filepath.Ext(path) == ".safetensors" {
		return true
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	start, _ := io.ReadAll(io.LimitReader(file, 16))
	return safetensors.Detect(start)
}

// mapOver marks the named inputs as mapped and finds the number of lanes.
func (in *inputs) mapOver(ports []model.Port, names []string) error {
	var longest string
	for _, name := range names {
		i, err := model.Find(ports, name)
		if err != nil {
			return err
		}
		a := in.partType(i)
		if a.Rank() == 0 {
			return fmt.Errorf("input %q is a scalar, with no axis to map over", name)
		}
		axis := in.vmap.AxisOf(a.Rank())
		if axis < 0 || axis >= a.Rank() {
			return fmt.Errorf("input %q is %v, and has no axis %d", name, a, in.vmap.Axis)
		}
		switch length := a.Shape[axis]; {
		case longest == "" || in.vmap.Lanes == 1:
			longest, in.vmap.Lanes = name, length
		case length != 1 && length != in.vmap.Lanes:
			return fmt.Errorf("the mapped axes differ: input %q has %d examples, but %q has %d", name, length, longest, in.vmap.Lanes)
		}
		in.vmap.Mapped[i], in.vmap.Repeated[i] = true, a.Shape[axis] == 1
	}
	return nil
}

// transformed reports whether --vmap, --grad or --shard was given.
func (in *inputs) transformed() bool {
	return len(in.wrt) > 0 || in.replicas > 0 || slices.Contains(in.vmap.Mapped, true)
}

// specializePart is specialize for one replica's part of the inputs.
func (in *inputs) specializePart(source model.Source, pin bool) (*dataflow.Whole, error) {
	described := make([]dataflow.Input, len(in.arrays))
	for i, t := range in.exampleTypes() {
		if described[i] = (dataflow.Input{Type: t, Sample: true}); pin && len(in.arrays[i].Data) == in.arrays[i].Bytes() && !in.vmap.Mapped[i] && !slices.Contains(in.wrt, i) && !slices.Contains(in.split, i) {
			described[i].Elements = func() *array.Array { return in.arrays[i] }
		}
	}
	w, err := dataflow.WholeOf(source, described)
	if err != nil {
		return nil, err
	}
	for _, name := range w.Pinned {
		in.notes = append(in.notes, fmt.Sprintf("input %q decides a shape, so the program holds only for the value that was given", name))
	}
	if len(in.wrt) > 0 {
		if w.Func, err = autodiff.Gradient(w.Func, in.wrt, autodiff.Options{Lanes: min(in.vmap.Lanes, cmp.Or(in.vmap.Chunk, in.vmap.Lanes))}); err != nil {
			return nil, fmt.Errorf("--grad: %w", err)
		}
		if len(w.Written) > 0 {
			w.Written, in.notes = nil, append(in.notes, "with --grad the model's variables keep their initial values")
		}
	}
	if !slices.Contains(in.vmap.Mapped, true) {
		return w, nil
	}
	if len(w.Written) > 0 {
		return nil, fmt.Errorf("--vmap: the model writes the variable %q, whose value would depend on the order of the examples", w.Written[0].Name)
	}
	mapping := in.vmap
	mapping.Mapped = slices.Concat(mapping.Mapped, make([]bool, len(w.Used)))
	w.Func = mapping.Apply(w.Func)
	return w, nil
}

// differentiateBy finds the inputs whose gradients are asked for.
func (in *inputs) differentiateBy(ports []model.Port, names []string) error {
	for _, name := range names {
		i, err := model.Find(ports, name)
		switch {
		case err != nil:
			return err
		case !ports[i].DType.Is(array.Inexact):
			return fmt.Errorf("input %q is %v, which has no gradient", name, ports[i].DType)
		case slices.Contains(in.wrt, i):
			return fmt.Errorf("input %q is named twice", name)
		}
		in.wrt = append(in.wrt, i)
	}
	return nil
}

// exampleTypes gives the types that the model itself sees.
func (in *inputs) exampleTypes() []array.Type {
	types := make([]array.Type, len(in.arrays))
	for i := range in.arrays {
		a := in.partType(i)
		types[i] = a
		if axis := in.vmap.AxisOf(a.Rank()); in.vmap.Mapped[i] {
			types[i].Shape = slices.Concat(a.Shape[:axis], a.Shape[axis+1:])
		}
	}
	return types
}

// narrows reports whether data of one dtype is converted for a port of another:
// NumPy's 64-bit defaults within their family, and float32 for the bfloat16 that NumPy lacks.
func narrows(from, to array.DType) bool {
	switch from {
	case array.Int64, array.Uint64:
		return to.Is(array.Integer) && to.Size() < from.Size()
	case array.Float64:
		return to.Is(array.Float) && to != from
	case array.Float32:
		return to == array.BFloat16
	case array.Complex128:
		return to == array.Complex64
	default:
		return false
	}
}

// convert gives array i the port's dtype, and notes that.
func (in *inputs) convert(i int, port model.Port) error {
	from := in.arrays[i]
	to := array.New(array.Of(port.DType, from.Shape...))
	note := fmt.Sprintf("input %q was converted from %v to %v", port.Name, from.DType, to.DType)
	if to.DType.Is(array.Integer) {
		for k := range from.Len() {
			to.SetBits(k, from.Bits(k))
			if to.Float(k) != from.Float(k) { // exact: any value that fits is below 2³²
				return fmt.Errorf("input %q is %v, and its element %s does not fit the model's %v", port.Name, from.DType, formatElement(from, k), to.DType)
			}
		}
	} else {
		overflows := 0
		for k := range from.Len() {
			to.SetComplex(k, from.Complex(k))
			if infiniteParts(to.Complex(k)) > infiniteParts(from.Complex(k)) {
				overflows++
			}
		}
		if overflows > 0 {
			note += fmt.Sprintf("; %d of its elements overflowed to infinity", overflows)
		}
	}
	in.arrays[i], in.notes = to, append(in.notes, note)
	return nil
}

func infiniteParts(z complex128) (count int) {
	for _, part := range [...]float64{real(z), imag(z)} {
		if math.IsInf(part, 0) {
			count++
		}
	}
	return count
}

// outputs names the results of the function that specialize gives.
func (in *inputs) outputs(source model.Source) []model.Port {
	if len(in.wrt) == 0 {
		return source.Outputs()
	}
	ports := ir.Pick(source.Inputs(), in.wrt)
	for i := range ports {
		ports[i].Name = "grad_" + ports[i].Name
	}
	return ports
}
