package main

import (
	"errors"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/base/atomicfile"
	"github.com/weft/weft/internal/bridge"
	"github.com/weft/weft/internal/front/dispatch"
	"github.com/weft/weft/internal/inspect"
	"github.com/weft/weft/internal/inspect/timing"
)

// toScreen, in place of a file, asks for the whole table.
const toScreen = "-"

// slowestShown is the length of the table that comes with any other profile.
const slowestShown = 15

func (f *programFlags) registerProfile(cmd *cobra.Command) {
	checkOthers := cmd.PreRunE
	cmd.Flags().StringArrayVar(&f.profiles, "profile", nil,
		"then time each kernel, and write `FILE`: a page if .html, a table if .txt or -, or else for pprof; it may be repeated")
	cmd.PreRunE = func(cmd *cobra.Command, args []string) error {
		for _, path := range f.profiles {
			if path == "" || path != toScreen && strings.HasPrefix(path, "-") {
				return errors.New("--profile needs a FILE, or - for the table alone")
			}
		}
		if len(f.profiles) > 0 && f.backend != anyBackend && f.backend != weft.Native {
			return errors.New("--profile needs the native back end")
		}
		return checkOthers(cmd, args)
	}
}

// profile compiles the program again with a clock around each kernel, and writes the files and a table.
func (p *program) profile(cmd *cobra.Command, modelPath string, flags *programFlags, duration time.Duration, table io.Writer) error {
	ctx := cmd.Context()
	recorder := &inspect.Recorder{Timed: true, Params: p.paramNames, Results: p.resultNames}
	observed := bridge.Configuring("--profile", func(c *dispatch.Config) { c.Observe = recorder.Observe })
	timed := &program{source: p.source, in: p.in}
	announce(ctx, "compiling for the profile")
	if err := interruptible(ctx, func() error { return timed.compile(ctx, flags, observed) }); err != nil {
		return err
	}
	defer timed.close()
	measured, err := timing.Measure(recorder, duration, func() error { return timed.run(ctx) })
	if err != nil {
		return err
	}
	measured.Title = modelPath
	_, measured.Backend = weft.DefaultBackend()
	rows := slowestShown
	if slices.Contains(flags.profiles, toScreen) {
		rows = math.MaxInt
	}
	err = measured.WriteTable(table, rows)
	for _, path := range flags.profiles {
		write := measured.WritePprof
		switch strings.ToLower(filepath.Ext(path)) {
		case ".html", ".htm":
			write = measured.WriteHTML
		case ".txt":
			write = func(w io.Writer) error { return measured.WriteTable(w, math.MaxInt) }
		}
		if path != toScreen {
			err = errors.Join(err, atomicfile.Write(ctx, path, write))
		}
	}
	return err
}
