//go:build pjrt || (!nopjrt && !(linux && arm64))

package main

import (
	"os"
	"strings"
	"testing"
)

func TestPluginFlagsAreChecked(t *testing.T) {
	const hint = "pip install xla-cpu-pjrt"
	for flags, want := range map[string]outcome{
		"--backend pjrt":                               {Status: exitUsage, Stderr: hint},
		"--plugin p.so":                                {Status: exitUsage, Stderr: "--plugin needs --backend pjrt"},
		"--backend native --device 1":                  {Status: exitUsage, Stderr: "--device needs --backend pjrt"},
		"--backend pjrt --plugin p --plugin-setting x": {Status: exitUsage, Stderr: "want NAME=VALUE"},
		"--backend pjrt --plugin absent.so":            {Status: exitFailure, Stderr: hint},
		"--backend pjrt --plugin " + axpy:              {Status: exitFailure, Stderr: "cannot be used as a PJRT plugin"},
	} {
		got := command(t.Context(), append([]string{"run", axpy, "--inputs", axpyInputs(t, nil)}, strings.Fields(flags)...)...)
		if got.Status != want.Status || !strings.Contains(got.Stderr, want.Stderr) {
			t.Errorf("%s gives %+v, want %+v", flags, got, want)
		}
	}
}

func TestSettingsTakeTheirTypes(t *testing.T) {
	var f pluginFlags
	for _, setting := range []string{"a=1", "b=0.5", "c=false", "d=[0,2]", "e=bfc", "f="} {
		check(t, f.addSetting(setting))
	}
	wantEqual(t, f.settings, map[string]any{"a": 1, "b": 0.5, "c": false, "d": []int{0, 2}, "e": "bfc", "f": ""})
}

func TestRunOnAPlugin(t *testing.T) {
	plugin := os.Getenv("WEFT_PJRT_PLUGIN")
	if plugin == "" {
		t.Skip("no plugin is named: set WEFT_PJRT_PLUGIN to its file (see docs/pjrt.md)")
	}
	flags := []string{axpy, "--inputs", axpyInputs(t, nil), "--backend", "pjrt", "--plugin", plugin}
	wantEqual(t, command(t.Context(), append([]string{"run"}, flags...)...), outcome{Stdout: axpyOutput})
	if got := command(t.Context(), append([]string{"bench", "--json", "--time", "1ms"}, flags...)...); !strings.Contains(got.Stdout, `"backend":"pjrt"`) {
		t.Errorf("got %+v", got)
	}
	wantRefusal(t, "there is no device 99", append([]string{"run", "--device", "99"}, flags...)...)
}
