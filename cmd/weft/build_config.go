package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/emit/aot"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/load/tensorflow/tfcompile"
)

// configure has a GraphDef loaded with a configuration's feeds and fetches.
func (f *modelFlags) configure(c *tfcompile.File) {
	for _, feed := range c.Feeds {
		f.alsoFed = append(f.alsoFed, model.Port{Name: feed.Name, Type: array.Of(feed.DType), AnyRank: true})
	}
	for _, fetch := range c.Fetches {
		if !slices.Contains(f.configured, fetch.Name) {
			f.configured = append(f.configured, fetch.Name)
		}
	}
}

// thaw makes variables of those of the model's that the configuration and then the flag list, and returns them.
func (l *loaded) thaw(flagged []string) (kept []*model.Variable, err error) {
	var entries []tfcompile.Entry
	if l.config != nil {
		entries = slices.Clone(l.config.Variables)
	}
	all := l.source.Outline().Variables
	if slices.Equal(flagged, []string{"all"}) {
		flagged = namesOf(all)
	}
	for _, name := range flagged {
		if !slices.ContainsFunc(entries, func(e tfcompile.Entry) bool { return e.Name == name }) {
			entries = append(entries, tfcompile.Entry{Port: model.Port{Name: name, AnyRank: true}})
		}
	}
	for _, e := range entries {
		i := slices.IndexFunc(all, func(v *model.Variable) bool { return v.Name == e.Name })
		if i < 0 {
			return nil, fmt.Errorf("the results use no variable %q; those that they use are %q", e.Name, namesOf(all))
		}
		if err := declare(all[i], e); err != nil {
			return nil, err
		}
		kept = append(kept, all[i])
	}
	for _, v := range all {
		// One that has a value need not be listed: it is frozen or, if written, follows those that are.
		if l.config != nil && !slices.Contains(kept, v) && v.Initial == nil {
			return nil, fmt.Errorf("variable %q is used, but not listed in the configuration", v.Name)
		}
	}
	if len(kept) > 0 {
		l.source, err = l.source.Thaw(namesOf(kept))
	}
	return kept, err
}

func namesOf(variables []*model.Variable) (names []string) {
	for _, v := range variables {
		names = append(names, v.Name)
	}
	return names
}

// declare checks a variable against its entry. One that has no value gets zeros, for the caller of generated code to replace.
func declare(v *model.Variable, e tfcompile.Entry) error {
	if v.Initial == nil {
		if e.DType == 0 {
			return fmt.Errorf("variable %q has no value: run its initialiser with --init, or give its type and shape in --config", v.Name)
		}
		v.Initial = array.New(e.Type)
		if v.Cell() != nil {
			v.Cell().Set(v.Initial)
		}
	}
	return conform("variable", e, v.Initial.Type)
}

// conform refuses a type that is not the one that an entry declares.
func conform(kind string, e tfcompile.Entry, actual array.Type) error {
	e.DType = cmp.Or(e.DType, actual.DType)
	if e.DType != actual.DType || !e.Fits(actual.Shape) {
		return fmt.Errorf("%s %q is declared as %s, but is %v", kind, e.Name, e.TypeText(), actual)
	}
	return nil
}

// addKept puts those variables first, in their order.
func addKept(p *aot.Program, kept []*model.Variable) {
	for _, v := range kept {
		p.AddVar(v.Cell(), aot.Name{Text: v.Name}, v.Initial.Type)
	}
}

// locate finds the port that an entry stands for. The first output of a node has two spellings.
func locate(ports []model.Port, kind string, e tfcompile.Entry) (int, error) {
	var names []string
	for i, port := range ports {
		names = append(names, port.Name)
		if strings.TrimSuffix(port.Name, ":0") == e.Name {
			return i, nil
		}
	}
	return 0, fmt.Errorf("the %s %q is not in the model, which has %q", kind, e.Name, names)
}

// fedPorts returns the model's inputs, with what the configuration says of them.
func (l *loaded) fedPorts() ([]model.Port, error) {
	ports := slices.Clone(l.source.Inputs())
	if l.config == nil {
		return ports, nil
	}
	fed := make([]bool, len(ports))
	for _, feed := range l.config.Feeds {
		i, err := locate(ports, "feed", feed)
		if err != nil {
			return nil, err
		}
		port := &ports[i]
		fed[i] = true
		if feed.DType != 0 && port.DType != 0 && feed.DType != port.DType || !port.AnyRank && !feed.AnyRank && !overlap(port.Shape, feed.Shape) {
			feed.DType = cmp.Or(feed.DType, port.DType)
			return nil, fmt.Errorf("feed %q is declared as %s, but the model takes %s", feed.Name, feed.TypeText(), port.TypeText())
		}
		port.DType, port.Default = cmp.Or(port.DType, feed.DType), nil
		if feed.AnyRank {
			continue
		}
		shape := slices.Clone(feed.Shape)
		for axis, length := range port.Shape {
			shape[axis] = max(shape[axis], length)
		}
		port.Shape, port.AnyRank = shape, false
		if slices.ContainsFunc(feed.Dims, func(name string) bool { return name != "" }) {
			port.Dims = feed.Dims
		}
	}
	for i, port := range ports {
		if !fed[i] && (port.Default == nil || l.given[port.Name] != nil) {
			return nil, fmt.Errorf("input %q is needed, but is not among the feeds", port.Name)
		}
	}
	return ports, nil
}

func overlap(a, b []int) bool {
	return slices.EqualFunc(a, b, func(x, y int) bool { return x == y || x == array.Open || y == array.Open })
}

func nameOf(e tfcompile.Entry) aot.Name {
	return aot.Name{Text: cmp.Or(e.Alias, e.Name), Chosen: e.Alias != ""}
}

// follow orders and names the arguments, results and variables as the configuration does, and checks what it says of them.
func (l *loaded) follow(p *aot.Program) error {
	p.Args, p.Results = nil, nil
	for _, feed := range l.config.Feeds {
		i, _ := locate(l.source.Inputs(), "feed", feed) // as fedPorts has done
		p.Args = append(p.Args, aot.Choice{Name: nameOf(feed), Index: i, Columns: l.source.Inputs()[i].Labels.Text})
	}
	for _, fetch := range l.config.Fetches {
		i, err := locate(l.source.Outputs(), "fetch", fetch)
		if err != nil {
			return err
		}
		for _, size := range p.Sizes {
			if err := conform("fetch", fetch, size.OutputType(i)); err != nil {
				return err
			}
		}
		p.Results = append(p.Results, aot.Choice{Name: nameOf(fetch), Index: i, Columns: l.source.Outputs()[i].Labels.Text})
	}
	var mistakes []error
	for i, e := range l.config.Variables {
		switch p.Vars[i].Name = nameOf(e); {
		case e.ReadOnly && p.Vars[i].Written:
			mistakes = append(mistakes, fmt.Errorf("variable %q is readonly, but the program writes it", e.Name))
		case !e.ReadOnly && !p.Vars[i].Written:
			mistakes = append(mistakes, fmt.Errorf("variable %q is never written: mark it readonly", e.Name))
		}
	}
	return errors.Join(mistakes...)
}
