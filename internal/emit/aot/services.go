package aot

import (
	"crypto/rand"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/run/manifest"
)

// addService gives code what serves a host call, or refuses a call that needs a Go function.
func addService(code *manifest.Code, op *ir.Op, saves map[*ir.Host]int, all *steps) {
	host := op.Host()
	s := manifest.Service{Operands: bytesOf(op.Args), Results: bytesOf(op.Results)}
	switch host.Role {
	case ir.RoleUndo:
		s.Kind, s.Var, s.Log = manifest.Save, saves[host], code.LogBytes
		code.LogBytes += (s.Operands[0] + s.Operands[1] + 7) &^ 7
	case ir.RoleDraw:
		s.Kind = manifest.Draw
	case ir.RoleStep:
		s.Kind, s.Var = manifest.Step, all.number(host.Step)
	case ir.RoleCheck, ir.RoleModelCheck:
		s.Kind, s.Message = manifest.Fail, phrases(op, host)
	default:
		refusal := op.Fault(fault.ErrUnsupported, "cannot be compiled ahead of time: it calls a Go function on the host")
		refusal.Op = host.Name
		panic(refusal)
	}
	code.Services = append(code.Services, s)
}

func bytesOf(values []*ir.Value) (sizes []int) {
	for _, v := range values {
		sizes = append(sizes, v.Bytes())
	}
	return sizes
}

// phrases takes a check's message apart where the values of its operands go.
func phrases(op *ir.Op, host *ir.Host) (list []manifest.Phrase) {
	report := fault.Error{Pos: op.Pos, Op: host.Name, Message: "a check failed"}
	if host.Role == ir.RoleModelCheck { // It says its own place, which is a node.
		report.Pos, report.Op = fault.Pos{}, ""
	} else if report.Pos.File != "" { // The output must not depend on where the source lies.
		report.Pos.File = filepath.Base(report.Pos.File)
	}
	mark := rand.Text() // which no name in a model can imitate
	if host.Message != nil {
		operands := make([]string, len(op.Args))
		for i := range operands {
			operands[i] = mark + strconv.Itoa(i) + mark
		}
		report.Message = host.Message(operands)
	}
	for i, part := range strings.Split(report.Error(), mark) {
		if i%2 == 0 {
			list = append(list, manifest.Phrase{Text: part})
			continue
		}
		p := &list[len(list)-1]
		p.Operand, _ = strconv.Atoi(part)
		v := op.Args[p.Operand]
		p.Format, p.ElementSize, p.IsList = formatOf(v.DType), v.DType.Real().Size(), v.Rank() > 0 || v.DType.Is(array.Complex)
	}
	return list
}

func formatOf(dtype array.DType) manifest.Format {
	switch {
	case dtype == array.Bool:
		return manifest.Bool
	case dtype.Is(array.Signed):
		return manifest.Signed
	case dtype.Is(array.Unsigned):
		return manifest.Unsigned
	case dtype == array.BFloat16:
		return manifest.BFloat
	default:
		return manifest.Float
	}
}
