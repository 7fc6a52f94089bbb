package timing

import (
	"crypto/sha256"
	_ "embed" // for the page's parts
	"encoding/base64"
	"encoding/json"
	"html"
	"io"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/base/pretty"
	"github.com/weft/weft/internal/inspect"
)

var (
	//go:embed page.html
	pageHTML string
	//go:embed page.css
	pageCSS string
	//go:embed page.js
	pageJS string
)

// pageKernel is a kernel as page.js reads it. Figures are for the mean call.
type pageKernel struct {
	ID     int           `json:"id"`
	Code   string        `json:"code"` // equal for kernels that share theirs
	Class  inspect.Class `json:"kind"`
	Name   string        `json:"name"`
	Ops    []string      `json:"ops"`
	Source string        `json:"source"`
	Places []string      `json:"places"`
	Result string        `json:"result"`
	Method string        `json:"method"`
	Needs  []int         `json:"needs"`
	Reads  []string      `json:"reads"`
	Writes []string      `json:"writes"`
	Time   float64       `json:"time"`
	Runs   float64       `json:"runs"`
	FLOPs  float64       `json:"flops"`
	Bytes  float64       `json:"bytes"`
	AtMost bool          `json:"atMost"`
}

type pageItem struct {
	Kernel *pageKernel `json:"kernel,omitempty"`
	Label  string      `json:"label,omitempty"`
	Place  string      `json:"place,omitempty"`
	Items  []pageItem  `json:"items,omitempty"`
}

// WriteHTML writes a page that needs no other file. Names reach it only as JSON, which the script sets as text.
func (p *Profile) WriteHTML(w io.Writer) error {
	var schedule []pageItem
	for i, program := range p.Programs {
		number := strconv.Itoa(i + 1)
		if items := p.pageItems(program.Schedule, number); len(p.Programs) == 1 {
			schedule = items
		} else if len(items) > 0 {
			schedule = append(schedule, pageItem{Label: "program " + number, Items: items})
		}
	}
	title := pretty.Text(p.Title)
	data, err := json.Marshal(map[string]any{ // which escapes <, > and &
		"title": title, "backend": p.Backend, "calls": p.Calls, "call": float64(p.Elapsed) / float64(p.Calls), "schedule": schedule,
	})
	if err != nil {
		return err
	}
	script := strings.ReplaceAll(pageJS, "\r\n", "\n") // as a browser does before it hashes
	hash := sha256.Sum256([]byte(script))
	_, err = strings.NewReplacer(
		"{{title}}", html.EscapeString(title), "{{hash}}", base64.StdEncoding.EncodeToString(hash[:]),
		"{{style}}", pageCSS, "{{data}}", string(data), "{{script}}", script,
	).WriteString(w, pageHTML)
	return err
}

func (p *Profile) pageItems(items []*inspect.Item, program string) (list []pageItem) {
	for _, item := range items {
		k := item.Kernel
		if k == nil {
			list = append(list, pageItem{Label: item.Label, Place: item.Place, Items: p.pageItems(item.Items, program)})
			continue
		}
		runs := p.runsOf(k)
		shown := &pageKernel{
			ID: k.ID, Code: program + " " + strconv.Itoa(k.Kernel) + " " + k.Name(), Class: k.Class, Name: k.Name(), Ops: k.Ops, Source: k.Source(),
			Result: k.Result, Method: k.Method, Reads: k.Reads, Writes: k.Writes,
			Time: p.timeOf(k), Runs: runs, FLOPs: k.FLOPs * runs, Bytes: k.Bytes * runs, AtMost: k.AtMost,
		}
		for _, pos := range k.Places {
			shown.Places = append(shown.Places, inspect.Full(pos))
		}
		for _, needed := range k.Needs {
			shown.Needs = append(shown.Needs, needed.ID)
		}
		list = append(list, pageItem{Kernel: shown})
	}
	return list
}
