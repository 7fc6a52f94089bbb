package main

import (
	"context"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/base/npy"
	"github.com/weft/weft/internal/bridge"
	"github.com/weft/weft/onnx"
)

type tensors = map[string]weft.Tensor

// A job makes calls that start from a case's inputs, and returns any tokens that it has generated. serving_peer.py has the same jobs.
type job func(call func(tensors) (tensors, error), in tensors, steps int) ([]int64, error)

var jobs = map[string]job{"decode": decode, "lengths": shorten}

// decode generates greedily, and gives each step's results back as the next one's past.
func decode(call func(tensors) (tensors, error), in tensors, steps int) (tokens []int64, _ error) {
	for range steps {
		out, err := call(in)
		if err != nil {
			return nil, err
		}
		logits, seen := weft.Data[float32](out["logits"]), in["attention_mask"].Dim(1)
		token := int64(slices.Index(logits, slices.Max(logits)))
		tokens = append(tokens, token)
		in["input_ids"] = weft.From([]int64{token}, 1, 1)
		in["attention_mask"] = weft.From(slices.Repeat([]int64{1}, seen+1), 1, seen+1)
		if _, ok := in["position_ids"]; ok {
			in["position_ids"] = weft.From([]int64{int64(seen)}, 1, 1)
		}
		for name, t := range out {
			if part, ok := strings.CutPrefix(name, "present."); ok {
				in["past_key_values."+part] = t
			}
		}
	}
	return tokens, nil
}

// shorten cuts the case's sequences to lengths from the whole down to a half.
func shorten(call func(tensors) (tensors, error), whole tensors, steps int) ([]int64, error) {
	for i := range steps {
		in, length := maps.Clone(whole), 0
		for name, t := range whole {
			if t.Rank() == 2 {
				length = t.Dim(1) - i*max(1, t.Dim(1)/2/steps)
				in[name] = t.Slice(1, 0, length)
			}
		}
		if _, ok := in["input_lengths"]; ok {
			in["input_lengths"] = weft.From([]int64{int64(length)}, 1)
		}
		if _, err := call(in); err != nil {
			return nil, err
		}
	}
	return nil, nil
}

// drive runs a job on a case. The mean time is of all calls but the first, with whatever they compile.
func drive(run job, folder string, threads, steps int) error {
	arrays, err := npy.ReadArchiveFile(filepath.Join(folder, "inputs.npz"))
	if err != nil {
		return err
	}
	in := tensors{}
	for name, a := range arrays {
		in[name] = bridge.Tensor(a)
	}
	model, err := onnx.Load(filepath.Join(folder, "model.onnx"), weft.WithThreads(threads))
	if err != nil {
		return err
	}
	defer model.Close()
	var seconds []float64
	tokens, err := run(func(in tensors) (tensors, error) {
		defer func(start time.Time) { seconds = append(seconds, time.Since(start).Seconds()) }(time.Now())
		return model.Call(context.Background(), in)
	}, in, steps)
	if err != nil {
		return err
	}
	peak, err := peakMemory()
	if err != nil {
		return err
	}
	total := 0.0
	for _, s := range seconds[1:] {
		total += s
	}
	return json.NewEncoder(os.Stdout).Encode(map[string]any{
		"seconds": total / float64(steps-1), "megabytes": float64(peak) / megabyte, "tokens": tokens, "programs": model.Stats().Misses,
	})
}
