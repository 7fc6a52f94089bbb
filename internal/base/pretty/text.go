package pretty

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// Text makes a name from a file safe to show: whatever a terminal would act on, or
// would not draw, becomes an escape as in Go.
func Text(name string) string {
	var shown strings.Builder
	for name != "" {
		r, size := utf8.DecodeRuneInString(name)
		if strconv.IsPrint(r) && (r != utf8.RuneError || size > 1) {
			shown.WriteString(name[:size])
		} else {
			shown.WriteString(strings.Trim(strconv.Quote(name[:size]), `"`))
		}
		name = name[size:]
	}
	return shown.String()
}

// Lines is Text for a message, whose line breaks stay.
func Lines(message string) string {
	lines := strings.Split(message, "\n")
	for i, line := range lines {
		lines[i] = Text(line)
	}
	return strings.Join(lines, "\n")
}

// Bytes spells a size, as in 1.50 MiB.
func Bytes(n int) string {
	if n < 1<<10 {
		return strconv.Itoa(n) + " B"
	}
	size, unit := float64(n)/(1<<10), 0
	for ; size >= 1<<10; size /= 1 << 10 {
		unit++
	}
	return Figure(size) + " " + "KMGTPE"[unit:unit+1] + "iB"
}

// Figure spells a positive number with about three digits, and no exponent.
func Figure(x float64) string {
	decimals := 0
	for limit := 100.0; x < limit && decimals < 2; limit /= 10 {
		decimals++
	}
	return strconv.FormatFloat(x, 'f', decimals, 64)
}

// Nanoseconds spells a time, as in 1.50 ms.
func Nanoseconds(ns float64) string {
	units := []string{"ns", "µs", "ms", "s"}
	for ; ns >= 1000 && len(units) > 1; ns /= 1000 {
		units = units[1:]
	}
	return Figure(ns) + " " + units[0]
}

// Count spells a number of things, as in 1 kernel or 2 kernels.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
