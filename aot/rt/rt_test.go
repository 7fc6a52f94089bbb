package rt_test

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft/aot/rt"
	"github.com/weft/weft/aot/rt/testdata/steps"
	"github.com/weft/weft/aot/rt/testdata/version1"
	"github.com/weft/weft/aot/rt/testdata/version2"
	"github.com/weft/weft/internal/run/manifest"
)

// If this fails, packages that users have generated are broken. Mend the driver, and never the package.
func TestAPackageOfVersion1StillRuns(t *testing.T) {
	for threads := range 2 {
		m := version1.New(threads)
		args := m.Args(version1.Size16384)
		for i := range args.Starts {
			args.Starts[i] = int32(2 * ((i + 2) % 700))
		}
		args.Slot = 4
		got, err := m.Run(t.Context(), args)
		if errors.Is(err, rt.ErrUnsupported) {
			t.Skip(err)
		} else if err != nil {
			t.Fatal(err)
		}
		for i, n := range args.Starts {
			if want := n + n/2*(n/2+1); got.Out0[i] != want { // n, and the even numbers up to it
				t.Fatalf("lane %d has %d, want %d", i, got.Out0[i], want)
			}
		}

		_, err = m.Run(t.Context(), version1.Args{Starts: []int32{100}, Slot: 4})
		if !errors.Is(err, rt.ErrAssertion) || !strings.HasSuffix(err.Error(), "Assert: slot 4 overflows") {
			t.Errorf("a check that fails gave %v", err)
		}
		args.Starts[9000] = 1 // which never counts down to 0
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Millisecond)
		if _, err = m.Run(ctx, args); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("an endless run gave %v", err)
		}
		cancel()
		if v := m.Vars(); v.History[4] != 11+10 || *v.Calls != 8 {
			t.Errorf("after one good run the variables have %d and %d", v.History[4], *v.Calls)
		}
	}
}

// The same goes for this one.
func TestAPackageOfVersion2StillRuns(t *testing.T) {
	m := version2.New(1)
	for n := 1; n <= 300; n++ {
		args, want := m.Args(version2.SizeOf(n)), version2.Results{}
		for i := range args.X {
			if args.X[i] = float32((i*i+n)%7 - 3); args.X[i] > 0 {
				want.Places, want.Values = append(want.Places, int64(i)), append(want.Values, args.X[i])
			}
		}
		got, err := m.Run(t.Context(), version2.Args{X: args.X})
		if errors.Is(err, rt.ErrUnsupported) {
			t.Skip(err)
		} else if err != nil {
			t.Fatal(err)
		}
		if !slices.Equal(got.Places, want.Places) || !slices.Equal(got.Values, want.Values) || !slices.Equal(m.PlacesShape(), []int{1, len(want.Places)}) {
			t.Fatalf("length %d gave %v with the shape %v, want %v", n, got, m.PlacesShape(), want)
		}
	}
}

// And for this one, which has strings and stored steps.
func TestAPackageWithStepsStillRuns(t *testing.T) {
	got, err := steps.New(1).Run(t.Context(), steps.Args{Texts: []string{"good, not good", "bad bad é good"}, Factor: "1.5"})
	if errors.Is(err, rt.ErrUnsupported) {
		t.Skip(err)
	}
	if err != nil || !slices.Equal(got.Counts, []float32{0, 3, 1.5, 3, 1.5, 0}) || !slices.Equal(got.Verdicts, []string{"yes", "no"}) || got.Doubled != "3" {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestDamagedFilesAreRefused(t *testing.T) {
	for _, version := range []string{"version1", "version2"} {
		t.Run(version, func(t *testing.T) { damage(t, "testdata/"+version+"/model.bin") })
	}
}

func damage(t *testing.T, path string) {
	t.Helper()
	file, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	data := string(file)
	m, _ := manifest.Decode(data)
	refused := func(p *rt.Program) {
		t.Helper()
		x := p.New(1)
		if err := x.Run(t.Context(), 0); !errors.Is(err, rt.ErrInvalid) || !strings.Contains(err.Error(), "damaged") || rt.Var[int32](x, 0) != nil || p.SizeOf(1) > 0 {
			t.Errorf("got %v", err)
		}
	}
	for n := range len(data) {
		refused(rt.NewProgram(data[:n], nil, m.Stamp))
	}
	refused(rt.NewProgram(strings.Replace(data, "\n", "\r\n", 1), nil, m.Stamp))
	refused(rt.NewProgram(data, nil, m.Stamp+1))
	refused(rt.NewProgram(data, new(m.Stamp+1), m.Stamp))
}
