package isa

import (
	"errors"
	"runtime"
	"testing"
)

func TestASettingLimitsOnlyItsOwnArchitecture(t *testing.T) {
	best, err := Best()
	if err != nil {
		t.Skip(err)
	}
	for _, level := range All() {
		want := best
		if level.Arch() == runtime.GOARCH && level.Check() == nil {
			want = level
		}
		if got, err := choose(level.String()); got != want || err != nil {
			t.Errorf("%v gives %v and %v, want %v", level, got, err, want)
		}
	}
	if _, err := choose("vnni"); !errors.Is(err, ErrSetting) {
		t.Errorf("an unknown name gives %v", err)
	}
}
