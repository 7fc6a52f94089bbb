package rt_test

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft/aot/rt"
	"github.com/weft/weft/aot/rt/testdata/version1"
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

func TestDamagedFilesAreRefused(t *testing.T) {
	file, err := os.ReadFile("testdata/version1/model.bin")
	if err != nil {
		t.Fatal(err)
	}
	data := string(file)
	m, _ := manifest.Decode(data)
	refused := func(p *rt.Program) {
		t.Helper()
		x := p.New(1)
		if err := x.Run(t.Context(), 0); !errors.Is(err, rt.ErrInvalid) || !strings.Contains(err.Error(), "damaged") || rt.Var[int32](x, 0) != nil {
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
