package main

import (
	"testing"
	"time"
)

var garbage *[64]byte

func TestMeasureCountsOnlyTheCalls(t *testing.T) {
	allocating := func(count uint64, calls *int) func() error {
		return func() error {
			*calls++
			for range count {
				garbage = new([64]byte)
			}
			return nil
		}
	}
	for _, allocations := range []uint64{0, 3} {
		var calls, changes int
		r, err := measure(20*time.Millisecond, nil, allocating(allocations, &calls))
		check(t, err)
		wantEqual(t, r.Runs, calls)
		wantEqual(t, r.AllocsPerRun, allocations)

		r, err = measure(20*time.Millisecond, allocating(50, &changes), allocating(100*allocations, &calls))
		check(t, err)
		wantEqual(t, r.Runs, changes)
		wantEqual(t, r.AllocsPerRun/50, 2*allocations) // With few calls, the runtime's own allocations show.
	}
}

func TestSampleSpansTheWholeSeries(t *testing.T) {
	s := newSample(8)
	for _, d := range []time.Duration{90, 10, 40, 20} {
		s.add(d)
	}
	wantEqual(t, s.median(), time.Duration(30))

	s = newSample(8)
	for i := range 100 {
		s.add(time.Duration(i))
	}
	wantEqual(t, s.kept, []time.Duration{0, 16, 32, 48, 64, 80, 96})
	wantEqual(t, s.count, 100)
}
