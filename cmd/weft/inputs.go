package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/npy"
	"github.com/weft/weft/internal/base/safetensors"
	"github.com/weft/weft/internal/front/model"
)

// inputs are the arrays for a model's ports, in their order.
type inputs struct {
	sharding
	arrays []*array.Array // for build, some have a type and no data
	vmap   mapping
	wrt    []int    // the arrays whose gradients are asked for
	notes  []string // for the user, such as one for each array that was converted
}

func (in *inputs) note(format string, args ...any) {
	in.notes = append(in.notes, fmt.Sprintf(format, args...))
}

// hasElements reports whether an input comes from a file, and so is more than a type.
func hasElements(a *array.Array) bool { return a.Strings != nil || len(a.Data) == a.Bytes() }

// loadBoth reads the model and the inputs that flags name. took is the time that the model needed.
func loadBoth(modelPath string, flags *programFlags) (_ model.Source, _ *inputs, took time.Duration, err error) {
	given, err := readFiles(flags)
	if err != nil {
		return nil, nil, 0, err
	}
	start := time.Now()
	source, err := loadModel(modelPath, flags.loading(), given)
	if err != nil {
		return nil, nil, 0, err
	}
	took = time.Since(start)
	if err := readTables(source.Inputs(), given, flags); err != nil {
		return nil, nil, 0, err
	}
	in, err := bindInputs(source.Inputs(), given, flags)
	return source, in, took, err
}

// bindInputs checks the given arrays against ports.
func bindInputs(ports []model.Port, given map[string]*array.Array, flags *programFlags) (_ *inputs, err error) {
	model.FillDefaults(ports, given, func(a *array.Array) *array.Array { return a })
	in := &inputs{vmap: mapping{axis: flags.vmapAxis, chunk: flags.chunk}, notes: slices.Clone(flags.notes)}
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
		if in.vmap.maps(i) && !port.AnyRank {
			axis := in.vmap.axisOf(len(port.Shape) + 1)
			if axis < 0 || axis > len(port.Shape) {
				return nil, fmt.Errorf("--vmap: input %q is %v, but must have one axis more than the model's %v", port.Name, in.arrays[i].Type, port.Shape)
			}
			t := in.partType(i)
			port.Shape, port.Dims = slices.Insert(slices.Clone(port.Shape), axis, t.Shape[in.vmap.axisOf(t.Rank())]), nil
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
			if in.vmap.maps(i) {
				return nil, fmt.Errorf("%w, counting the axis of --vmap", err)
			}
			return nil, err
		}
	}
	return in, nil
}

// readFiles leaves CSV files to readTables.
func readFiles(flags *programFlags) (map[string]*array.Array, error) {
	given := map[string]*array.Array{}
	for _, path := range flags.archives {
		if isCSV(path) {
			continue
		}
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
		if isCSV(file.path) {
			continue
		}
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
