package user

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"example.com/user/keyed"
	"example.com/user/words"
	"github.com/weft/weft/aot/rt"
)

func TestStrings(t *testing.T) {
	m := words.New(1)
	texts := []string{"good, not good", "", "bad bad é good", strings.Repeat("good ", 4096), "not"}
	counts := []float32{0, 3, 1.5, 0, 0, 0, 3, 1.5, 0, 0, 6144, 0, 0, 0, 0}
	verdicts := []string{"yes", "no", "no", "yes", "no"}
	for _, n := range []int{5, 1, 3} {
		args := m.Args(words.SizeOf(n))
		copy(args.Texts, texts)
		args.Factor = "1.5"
		got, err := m.Run(t.Context(), args)
		if err != nil || !slices.Equal(got.Counts, counts[:3*n]) || !slices.Equal(got.Verdicts, verdicts[:n]) || got.Doubled != "3" {
			t.Errorf("%d texts give %v, %v", n, got, err)
		}
	}
	_, err := m.Run(t.Context(), words.Args{Texts: texts, Factor: "many"})
	if !errors.Is(err, rt.ErrInvalid) || !strings.Contains(err.Error(), `"many" is not a number`) {
		t.Errorf("a factor that is no number gives %v", err)
	}
	_, err = m.Run(t.Context(), words.Args{Texts: []string{strings.Repeat("a ", 4097)}, Factor: "1"})
	if !errors.Is(err, rt.ErrAssertion) || !strings.Contains(err.Error(), "room for 4096") {
		t.Errorf("too many tokens give %v", err)
	}
}

// The model has another result whose field would be YLabels.
func TestLabels(t *testing.T) {
	args := keyed.Args{X: []float32{1, 2}}
	got, err := keyed.New(1).Run(t.Context(), args)
	if err != nil || !slices.Equal(args.XLabels(), []string{"9", "-4"}) || !slices.Equal(got.YLabels(), []string{"no", "sí"}) {
		t.Errorf("got %q and %q, %v", args.XLabels(), got.YLabels(), err)
	}
}
