package proc

import (
	"os"
	"strconv"
	"strings"
	"syscall"
)

func processes() []Info {
	var all []Info
	dir, _ := os.Open("/proc")
	defer dir.Close()
	names, _ := dir.Readdirnames(0)
	for _, name := range names {
		if pid, err := strconv.Atoi(name); err == nil {
			if info, alive := lookUp(pid); alive {
				all = append(all, info)
			}
		}
	}
	return all
}

// lookUp reads "pid (name) state parent group …", as proc_pid_stat(5) lays it out.
func lookUp(pid int) (info Info, alive bool) {
	stat := readStat(pid)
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

// readStat makes far fewer system calls than os.ReadFile. Every process is read at each
// exit, and on a busy machine that time is taken from the requests that are being timed.
func readStat(pid int) string {
	fd, err := syscall.Open("/proc/"+strconv.Itoa(pid)+"/stat", syscall.O_CLOEXEC, 0)
	if err != nil {
		return ""
	}
	defer syscall.Close(fd)
	var data [1024]byte
	n, _ := syscall.Read(fd, data[:])
	return string(data[:max(0, n)])
}

func becomeSubreaper() {
	const setChildSubreaper = 36 // prctl(2)
	_, _, _ = syscall.RawSyscall(syscall.SYS_PRCTL, setChildSubreaper, 1, 0)
}
