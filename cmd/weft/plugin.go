package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/weft/weft"
	"github.com/spf13/cobra"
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
			if flags.Changed(name) && f.backend != weft.PJRT {
				return fmt.Errorf("--%s needs --backend pjrt", name)
			}
		}
		if f.backend == weft.PJRT && f.plugin == "" {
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
