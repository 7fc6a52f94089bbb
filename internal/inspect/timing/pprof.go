package timing

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/base/pretty"
	"github.com/weft/weft/internal/inspect"
)

// WritePprof writes the totals over all calls. A kernel's stack is its loops and branches,
// the scopes of its node's name or else its line, and itself.
func (p *Profile) WritePprof(w io.Writer) error {
	s := &stacks{locations: map[frame]*profile.Location{}, Profile: profile.Profile{
		SampleType: []*profile.ValueType{
			{Type: "runs", Unit: "count"}, {Type: "flops", Unit: "count"}, {Type: "traffic", Unit: "bytes"}, {Type: "time", Unit: "nanoseconds"},
		},
		DefaultSampleType: "time",
		DurationNanos:     int64(p.Elapsed),
		Mapping:           []*profile.Mapping{{ID: 1, HasFunctions: true, HasFilenames: true, HasLineNumbers: true}},
		Comments:          []string{pretty.Text(p.Title), pretty.Count(p.Calls, "call")},
	}}
	for _, program := range p.Programs {
		s.add(program.Schedule, nil)
	}
	return s.Write(w)
}

type stacks struct {
	profile.Profile
	locations map[frame]*profile.Location
}

type frame struct {
	name, file string
	line       int
}

func (s *stacks) add(items []*inspect.Item, callers []frame) {
	for _, item := range items {
		k := item.Kernel
		if k == nil {
			s.add(item.Items, append(slices.Clip(callers), frame{name: strings.TrimSpace(item.Label + " " + item.Place)}))
			continue
		}
		runs, elapsed := k.Measured()
		if runs == 0 {
			continue
		}
		sample := &profile.Sample{
			Value: []int64{runs, int64(k.FLOPs * float64(runs)), int64(k.Bytes * float64(runs)), int64(elapsed)},
			Label: map[string][]string{"class": {string(k.Class)}},
		}
		for _, f := range slices.Backward(slices.Concat(callers, framesOf(k))) {
			sample.Location = append(sample.Location, s.location(f))
		}
		s.Sample = append(s.Sample, sample)
	}
}

// framesOf goes from the outside in.
func framesOf(k *inspect.Kernel) (frames []frame) {
	var pos fault.Pos
	if len(k.Places) > 0 {
		pos = k.Places[0]
	}
	leaf := frame{name: strings.TrimSpace(fmt.Sprintf("#%d %s %s", k.ID, k.Name(), k.Source()))}
	name, isNode := inspect.Node(pos)
	if !isNode {
		leaf.file, leaf.line = pretty.Text(pos.File), pos.Line
		return []frame{{name: cmp.Or(k.Source(), string(k.Class))}, leaf}
	}
	const deepest = 32
	for i, c := range name {
		if c == '/' && i > 0 && len(frames) < deepest {
			frames = append(frames, frame{name: name[:i]})
		}
	}
	return append(frames, leaf)
}

func (s *stacks) location(f frame) *profile.Location {
	if s.locations[f] == nil {
		id := uint64(len(s.Location) + 1)
		function := &profile.Function{ID: id, Name: f.name, Filename: f.file}
		s.locations[f] = &profile.Location{ID: id, Mapping: s.Mapping[0], Line: []profile.Line{{Function: function, Line: int64(f.line)}}}
		s.Function, s.Location = append(s.Function, function), append(s.Location, s.locations[f])
	}
	return s.locations[f]
}
