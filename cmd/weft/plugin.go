package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weft/weft/internal/compiler"
)

// pluginFlags refine --backend pjrt.
type pluginFlags struct {
	plugin       string
	device       int
	settings     map[string]any
	fastProducts bool
}

func (f *programFlags) registerPlugin(cmd *cobra.Command) {
	flags, checkOthers := cmd.Flags(), cmd.PreRunE
	flags.StringVar(&f.plugin, "plugin", "", "with --backend pjrt, run on the PJRT plugin in `FILE`")
	flags.IntVar(&f.device, "device", 0, "use the plugin's device `N`, counted from 0")
	flags.Func("plugin-setting", "pass `NAME=VALUE` to the plugin; it may be repeated", f.addSetting)
	flags.BoolVar(&f.fastProducts, "fast-products", false, "let the device round the float32 operands of products")
	cmd.PreRunE = func(cmd *cobra.Command, args []string) error {
		for _, name := range []string{"plugin", "device", "plugin-setting", "fast-products"} {
			if flags.Changed(name) && f.backend != compiler.PJRT {
				return fmt.Errorf("--%s needs --backend pjrt", name)
			}
		}
		if f.backend == compiler.PJRT && f.plugin == "" {
			_, err := f.loadPlugin()
			return fmt.Errorf("--backend pjrt needs --plugin FILE: %w", err)
		}
		return checkOthers(cmd, args)
	}
}

// addSetting gives a value the first of the types that it can be read as. A list is in brackets.
func (f *pluginFlags) addSetting(setting string) error {
	name, text, found := strings.Cut(setting, "=")
	if !found || name == "" {
		return errors.New("want NAME=VALUE")
	}
	var value any = text
	var list []int
	if n, err := strconv.Atoi(text); err == nil {
		value = n
	} else if x, err := strconv.ParseFloat(text, 64); err == nil {
		value = x
	} else if text == "true" || text == "false" {
		value = text == "true"
	} else if strings.HasPrefix(text, "[") && json.Unmarshal([]byte(text), &list) == nil {
		value = list
	}
	if f.settings == nil {
		f.settings = map[string]any{}
	}
	f.settings[name] = value
	return nil
}

// runResident returns a call that leaves a program's variables on its device. They are the last of
// params, and written lists the places of those that are also the last of results.
func runResident(executable *compiler.Executable, params, results [][]byte, variables int, written []int) (func(context.Context) error, error) {
	program, first := executable.OnDevice(), len(params)-variables
	state := make([]compiler.Buffer, variables)
	for i := range state {
		var err error
		if state[i], err = program.Upload(executable.Params[first+i], params[first+i]); err != nil {
			return nil, err
		}
	}
	params, results = slices.Clone(params[:first]), slices.Clone(results[:len(results)-len(written)])
	return func(ctx context.Context) error {
		next, err := program.Run(ctx, params, results, state)
		for i, b := range next {
			state[written[i]-first].Free()
			state[written[i]-first] = b
		}
		return err
	}, nil
}
