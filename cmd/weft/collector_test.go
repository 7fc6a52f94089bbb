package main

import "testing"

func TestWeightsEarnNoGarbage(t *testing.T) {
	for _, c := range []struct {
		live, scanned uint64 // in MiB
		want          int
	}{{0, 0, 100}, {4, 1, 100}, {500, 500, 100}, {200, 2, 4}, {400, 100, 25}, {50_000, 10, 1}} {
		if got := garbagePercent(c.live<<20, c.scanned<<20); got != c.want {
			t.Errorf("with %d MiB, of which %d are scanned, got %d%%, want %d%%", c.live, c.scanned, got, c.want)
		}
	}
}
