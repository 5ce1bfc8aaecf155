package proc

import (
	"os"
	"strconv"
	"strings"
	"syscall"
)

func processes() []Info {
	var all []Info
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if info, alive := lookUp(pid); alive {
				all = append(all, info)
			}
		}
	}
	return all
}

// lookUp reads "pid (name) state parent group …", as proc_pid_stat(5) lays it out.
func lookUp(pid int) (info Info, alive bool) {
	data, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	stat := string(data)
	open, end := strings.Index(stat, "("), strings.LastIndex(stat, ")")
	if open < 0 || end < open {
		return Info{}, false
	}
	fields := strings.Fields(stat[end+1:])
	number := func(field int) int {
		n, _ := strconv.Atoi(fields[field-3])
		return n
	}
	const parent, group, threads, started = 4, 5, 20, 22
	// A zombie with other threads left still holds its files, and so its port.
	dead := (fields[0] == "Z" || fields[0] == "X") && number(threads) <= 1
	return Info{
		PID: pid, Parent: number(parent), Name: stat[open+1 : end], group: number(group),
		identity: identity{pid, int64(number(started))},
	}, !dead
}

func becomeSubreaper() {
	const setChildSubreaper = 36 // prctl(2)
	_, _, _ = syscall.RawSyscall(syscall.SYS_PRCTL, setChildSubreaper, 1, 0)
}
