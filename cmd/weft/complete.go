package main

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/weft/weft/internal/base/isa"
	"github.com/weft/weft/internal/emit/aot"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/inspect/listing"
	"github.com/weft/weft/internal/load/tensorflow"
)

// addCompletions tells shells what each command's model and flags may be.
func addCompletions(root *cobra.Command) {
	inputs := fromModel(func(s model.Source) []string { return portNames(s.Inputs()) })
	completions := map[string]cobra.CompletionFunc{
		"inputs": files("npz", "safetensors", "csv"), "input": completeInput(inputs), "config": files("pbtxt", "pb"), "plugin": files("so", "dylib"),
		"run output": files("npz", "csv"), "export output": files("mlir"), "build output": folders, "profile": files("html", "txt", "pprof", "gz"),
		"backend": words("native", "interp", "pjrt"), "lang": words("go", "c"), "isa": words(isa.Names()...), "ir": words(listing.Stages()...),
		"target": listOf(words(strings.Split(aot.DefaultGoTargets, ",")...)),
		"vmap":   listOf(inputs), "grad": listOf(inputs), "shard": listOf(inputs), "variable": listOf(fromModel(variableNames)),
		"shape": keysOf(inputs), "dim": keysOf(fromModel(openDimensions)), "vary": keysOf(fromModel(openDimensions)), "fresh": listOf(inputs),
		"signature": fromTensorFlow(signatureNames), "fetch": listOf(fromFile(resultNames)),
	}
	for _, cmd := range root.Commands() {
		cmd.ValidArgsFunction = cobra.NoFileCompletions
		if strings.Contains(cmd.Use, "MODEL") {
			cmd.ValidArgsFunction = completeModel
		}
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			complete := cobra.NoFileCompletions
			for _, key := range []string{flag.Name, cmd.Name() + " " + flag.Name} {
				if completions[key] != nil {
					complete = completions[key]
				}
			}
			_ = cmd.RegisterFlagCompletionFunc(flag.Name, complete) // the flag exists, and has none yet
		})
	}
}

func completeModel(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return []string{"mlir", "mlirbc", "onnx", "pb", "pbtxt"}, cobra.ShellCompDirectiveFilterFileExt
}

func words(choices ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)
}

func files(extensions ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(extensions, cobra.ShellCompDirectiveFilterFileExt)
}

var folders = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)

// listOf completes the last of several values with commas between them.
func listOf(complete cobra.CompletionFunc) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) (lists []string, _ cobra.ShellCompDirective) {
		earlier := typed[:strings.LastIndex(typed, ",")+1]
		choices, directive := complete(cmd, args, typed[len(earlier):])
		for _, choice := range choices {
			if !slices.Contains(strings.Split(earlier, ","), choice) {
				lists = append(lists, earlier+choice)
			}
		}
		return lists, directive
	}
}

// keysOf completes the NAME= of NAME=VALUE.
func keysOf(complete cobra.CompletionFunc) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		names, directive := complete(cmd, args, typed)
		for i := range names {
			names[i] += "="
		}
		return names, directive | cobra.ShellCompDirectiveNoSpace
	}
}

// completeInput completes both sides of NAME=F.npy.
func completeInput(names cobra.CompletionFunc) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) (choices []string, directive cobra.ShellCompDirective) {
		name, path, named := strings.Cut(typed, "=")
		if !named {
			return keysOf(names)(cmd, args, typed)
		}
		dir, start := filepath.Split(path)
		entries, _ := os.ReadDir(filepath.Clean(dir))
		for _, entry := range entries {
			switch choice := name + "=" + dir + entry.Name(); {
			case !strings.HasPrefix(entry.Name(), start):
			case entry.IsDir():
				choices, directive = append(choices, choice+"/"), cobra.ShellCompDirectiveNoSpace
			case filepath.Ext(choice) == ".npy":
				choices = append(choices, choice)
			}
		}
		return choices, directive | cobra.ShellCompDirectiveNoFileComp
	}
}

// fromFile offers names from the model on the command line, but for those that a shell could take for more than a word.
func fromFile(list func(cmd *cobra.Command, path string) []string) cobra.CompletionFunc {
	isSpecial := func(c rune) bool {
		return (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') && (c < '0' || c > '9') && !strings.ContainsRune("_-./:", c)
	}
	return func(cmd *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
		if len(args) > 0 {
			names = slices.DeleteFunc(list(cmd, args[0]), func(name string) bool { return strings.ContainsFunc(name, isSpecial) })
		}
		return names, cobra.ShellCompDirectiveNoFileComp
	}
}

func fromModel(list func(model.Source) []string) cobra.CompletionFunc {
	return fromFile(func(cmd *cobra.Command, path string) []string {
		var flags programFlags
		flags.signature, _ = cmd.Flags().GetString("signature")
		flags.fetch, _ = cmd.Flags().GetStringSlice("fetch")
		flags.fetch = slices.Compact(slices.Sorted(slices.Values(flags.fetch))) // cobra parses them twice
		source, err := loadModel(path, flags.loading(), nil)
		if err != nil {
			return nil
		}
		return list(source)
	})
}

func fromTensorFlow(list func(*tensorflow.File) []string) cobra.CompletionFunc {
	return fromFile(func(_ *cobra.Command, path string) []string {
		file, err := tensorflow.Open(path)
		if err != nil {
			return nil
		}
		return list(file)
	})
}

// resultNames lists what --fetch may name. A GraphDef has no results of its own, and offers its ends.
func resultNames(_ *cobra.Command, path string) []string {
	if source, err := loadModel(path, new(programFlags).loading(), nil); err == nil {
		return portNames(source.Outputs())
	}
	if file, err := tensorflow.Open(path); err == nil {
		return file.Ends()
	}
	return nil
}

func signatureNames(file *tensorflow.File) (names []string) {
	signatures, _ := file.Signatures(nil) // a GraphDef has none
	for _, s := range signatures {
		names = append(names, s.Name)
	}
	return names
}

func variableNames(source model.Source) []string {
	if variables := source.Outline().Variables; len(variables) > 0 {
		return append(namesOf(variables), "all")
	}
	return nil
}

func openDimensions(source model.Source) []string {
	names := map[string]bool{}
	for _, port := range source.Inputs() {
		for axis := range port.Shape {
			names[aot.DimNames(port)[axis]] = true
		}
	}
	delete(names, "")
	return slices.Sorted(maps.Keys(names))
}
