package proc

import (
	"bufio"
	"os"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	maxLine     = 64 << 10 // bytes; the rest of a longer line is dropped
	maxTailLine = 4 << 10
	maxTail     = 1000 // lines
)

// Line is a line of output, without its ending, and the time that it was read.
type Line struct {
	At   time.Time
	Text string
}

// output keeps a pipe empty, so that a talkative program never blocks on it.
type output struct {
	pipe *os.File
	done chan struct{}
	mu   sync.Mutex
	tail []Line
}

func capture(pipe *os.File, onLine func(Line)) *output {
	o := &output{pipe: pipe, done: make(chan struct{})}
	go func() {
		defer close(o.done)
		r := bufio.NewReaderSize(pipe, maxLine)
		for {
			text, more, err := r.ReadLine()
			if err != nil {
				return
			}
			line := Line{At: time.Now(), Text: string(text)}
			o.keep(line)
			if onLine != nil {
				onLine(line)
			}
			for more {
				_, more, _ = r.ReadLine()
			}
		}
	}()
	return o
}

func (o *output) keep(line Line) {
	if len(line.Text) > maxTailLine {
		line.Text = strings.Clone(line.Text[:maxTailLine])
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.tail = append(o.tail, line)
	o.tail = o.tail[max(0, len(o.tail)-maxTail):]
}

func (o *output) lines() []Line {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Clone(o.tail)
}

// finish reads to the end. The deadline is for a daemon that got away with the pipe.
func (o *output) finish() {
	_ = o.pipe.SetReadDeadline(time.Now().Add(2 * time.Second))
	<-o.done
	o.pipe.Close()
}
