package proc

import (
	"os"
	"slices"
	"sync"
	"syscall"
	"time"
)

// Info describes a living process.
type Info struct {
	PID, Parent int
	Name        string
	group       int
	identity    identity
}

// identity tells a process from a later one that is given the same id.
type identity struct {
	pid     int
	started int64
}

// family tracks the descendants of one process: those in its group, those seen before,
// and the children of either.
type family struct {
	root identity
	mu   sync.Mutex
	seen map[identity]bool
}

func newFamily(pid int) *family {
	root := identity{pid: pid}
	if info, ok := lookUp(pid); ok {
		root = info.identity
	}
	return &family{root: root, seen: map[identity]bool{root: true}}
}

func (f *family) living() []Info {
	f.mu.Lock()
	defer f.mu.Unlock()
	all := processes()
	reused := slices.ContainsFunc(all, func(p Info) bool {
		return p.PID == f.root.pid && p.identity != f.root
	})
	found := withChildren(all, func(p Info) bool {
		return f.seen[p.identity] || p.group == f.root.pid && !reused
	})
	for _, p := range found {
		f.seen[p.identity] = true
	}
	return slices.DeleteFunc(found, func(p Info) bool { return p.identity == f.root })
}

// withChildren returns the chosen processes, and all below them.
func withChildren(all []Info, chosen func(Info) bool) []Info {
	var found []Info
	others := map[int][]Info{}
	for _, p := range all {
		if chosen(p) {
			found = append(found, p)
		} else {
			others[p.Parent] = append(others[p.Parent], p)
		}
	}
	for i := 0; i < len(found); i++ {
		found = append(found, others[found[i].PID]...)
	}
	return found
}

// killAll kills until none is left, since one may fork as it is killed. It gives up on
// those that we may not signal, or that are stuck in the kernel.
func killAll(list func() []Info) {
	for start := time.Now(); time.Since(start) < 5*time.Second; time.Sleep(2 * time.Millisecond) {
		killed := false
		for _, p := range list() {
			killed = syscall.Kill(p.PID, syscall.SIGKILL) == nil || killed
		}
		if !killed {
			return
		}
	}
}

// Adopt makes this program the parent of every orphan below it, so that not even a daemon,
// which leaves both its parent and its group, gets away. Only Linux can do that.
// sweep kills and returns all that still live below this program: call it last.
func Adopt() (sweep func() []Info) {
	becomeSubreaper()
	below := func() []Info {
		return withChildren(processes(), func(p Info) bool { return p.Parent == os.Getpid() })
	}
	// A shell that execs us hands over its own children, and those are not ours to kill.
	inherited := map[identity]bool{}
	for _, p := range below() {
		inherited[p.identity] = true
	}
	ours := func() []Info {
		return withChildren(processes(), func(p Info) bool {
			return p.Parent == os.Getpid() && !inherited[p.identity]
		})
	}
	return func() []Info {
		strays := ours()
		killAll(ours)
		for pid := 1; pid > 0; { // the adopted stay as zombies until their new parent asks
			pid, _ = syscall.Wait4(-1, nil, syscall.WNOHANG, nil)
		}
		return strays
	}
}
