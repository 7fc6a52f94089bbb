package driver

import "time"

// Task is Go code that runs beside its caller, many times over. It takes a worker if one is
// free, which is quicker to start than a goroutine, and would otherwise spin on a core that it needs.
type Task struct {
	job   job
	alone func()
}

// NewTask returns the task that calls run.
func NewTask(run func()) *Task {
	t := &Task{job: job{task: run, finished: make(chan struct{}, 1)}}
	t.alone = func() {
		defer t.job.leave()
		run()
	}
	return t
}

// Start begins the task. If there are more to run than cores, no worker should take it, and then spin.
func (t *Task) Start(crowded bool) {
	for _, w := range workers() {
		if !crowded && w.offer(&t.job) {
			return
		}
	}
	t.job.helpers.Add(1)
	go t.alone()
}

// Wait returns when the task has ended.
func (t *Task) Wait(crowded bool) {
	if crowded {
		t.job.sleep()
	} else {
		t.job.wait()
	}
}

// Spin reports whether done came true within patience.
func Spin(patience time.Duration, done func() bool) bool { return spin(patience, done) }

// Yield lets another thread have this core, if one is waiting for it.
func Yield() { yieldProcessor() }

func (w *worker) perform(j *job) {
	var next *job // stays nil if the task ends the goroutine
	defer func() {
		w.mailbox.Store(next)
		j.leave()
	}()
	j.task()
	next = idle
}
