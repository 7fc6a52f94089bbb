package isa

import (
	"errors"
	"os"
	"runtime"
	"strconv"
	"sync"
)

// Variable is the environment variable that limits code generation at run time:
// "off", or the name of the most demanding level to use. It is read once.
const Variable = "WEFT_CODEGEN"

// ErrSetting is the cause of the error for a value of Variable that means nothing.
var ErrSetting = errors.New("it must be off, " + Choices())

type settingError string

func (e settingError) Error() string {
	return Variable + " is " + strconv.Quote(string(e)) + ", but " + ErrSetting.Error()
}

func (settingError) Unwrap() error { return ErrSetting }

// Chosen is the level to generate code for in this process, or the reason why there is none.
var Chosen = sync.OnceValues(func() (Level, error) { return choose(os.Getenv(Variable)) })

func choose(setting string) (Level, error) {
	switch setting {
	case "":
		return Best()
	case "off":
		return 0, errors.New(Variable + " is off")
	}
	for limit := Level(1); limit <= count; limit++ {
		if limit.String() == setting {
			best, err := Best()
			if limit.Arch() == runtime.GOARCH { // one setting may serve machines of several kinds
				best = min(best, limit)
			}
			return best, err
		}
	}
	return 0, settingError(setting)
}
