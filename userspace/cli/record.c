// SPDX-License-Identifier: MIT
/*
 * amdgpu-perf record: a timeline in the Trace Event Format, as a JSON array.
 *
 * Each write puts an interval's events over the closing bracket, and a new one
 * after them, so the file is whole between writes. Should a kill cut one short,
 * Perfetto still takes the array; it would refuse the form that is an object.
 */
#include <fcntl.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/json.h"
#include "common/measure.h"
#include "common/options.h"

#define DEFAULT_PATH		"amdgpu-perf.json"
#define DEFAULT_INTERVAL_NS	(10 * NS_PER_MS)
#define ENDING			"\n]\n"
/* Each GPU poses as a process. No real one has such a number, so traces can be merged. */
#define FIRST_PID		5000000

static const char usage[] =
	"usage: amdgpu-perf record [OPTION]... [-- COMMAND]\n"
	"\n"
	"Writes a timeline of all that the GPUs do while COMMAND runs, or until\n"
	"interrupted, for ui.perfetto.dev. Without -e or -M it has the overview.\n";

struct trace {
	const char *path;
	int fd;
	bool regular;		/* else it can only be appended to */
	off_t length;		/* without the ending */

	FILE *batch;		/* events that are not written yet */
	char *text;
	size_t size;
	uint64_t nr_events, nr_intervals;
	uint64_t named;		/* a bit for each GPU */
};

/* The file */

static bool put(const struct trace *trace, const char *text, size_t size)
{
	off_t offset = trace->length;

	while (size) {
		ssize_t done = trace->regular ? pwrite(trace->fd, text, size, offset) :
						write(trace->fd, text, size);

		if (done < 0)
			return false;
		text += done;
		size -= done;
		offset += done;
	}
	return true;
}

static void write_batch(struct trace *trace, bool last)
{
	size_t ending = trace->regular || last ? strlen(ENDING) : 0;

	if (fwrite(ENDING, 1, ending, trace->batch) != ending || fflush(trace->batch))
		allocated(NULL);
	if (!put(trace, trace->text, trace->size)) {
		int error = errno;

		/* The old ending needs no new space. */
		if (trace->regular && trace->length &&
		    !ftruncate(trace->fd, trace->length + (off_t)ending))
			put(trace, ENDING, ending);
		errno = error;
		err(EXIT_FAILURE, "cannot write %s", trace->path);
	}
	trace->length += (off_t)(trace->size - ending);
	rewind(trace->batch);
}

static void open_trace(struct trace *trace, const char *path)
{
	bool standard = !strcmp(path, "-");
	struct stat status;

	*trace = (struct trace){ .path = standard ? "the output" : path };
	trace->fd = standard ? STDOUT_FILENO :
			       open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
	if (trace->fd < 0 || fstat(trace->fd, &status))
		err(EXIT_FAILURE, "cannot write %s", trace->path);
	trace->regular = !standard && S_ISREG(status.st_mode);
	trace->batch = allocated(open_memstream(&trace->text, &trace->size));
	fputc('[', trace->batch);
}

static void close_trace(struct trace *trace)
{
	write_batch(trace, true);
	if (trace->fd != STDOUT_FILENO && close(trace->fd))
		err(EXIT_FAILURE, "cannot write %s", trace->path);
	fclose(trace->batch);
	free(trace->text);
}

/* Events */

static double microseconds(uint64_t ns)
{
	return (double)ns / 1000;
}

static json_t *new_event(const struct aperf_device *device, const char *phase, json_t *name,
			 uint64_t ns, json_t *args)
{
	return json_pack("{s:s s:o s:i s:i s:f s:o}", "ph", phase, "name", name,
			 "pid", FIRST_PID + device->gpu->number, "tid", FIRST_PID + device->gpu->number,
			 "ts", microseconds(ns), "args", args);
}

static void add(struct trace *trace, json_t *event)
{
	fputs(trace->nr_events++ ? ",\n" : "\n", trace->batch);
	print_json(event, trace->batch);
}

static void name_gpus(struct trace *trace, const struct aperf_collector *c)
{
	for_each_device(device, c) {
		uint64_t bit = 1ULL << device->gpu->number % 64;
		json_t *title;

		if (trace->named & bit)
			continue;
		trace->named |= bit;
		title = json_sprintf("GPU %u: %s at %s, device-wide", device->gpu->number,
				     device->gpu->chip->name, device->gpu->pci_address);
		add(trace, new_event(device, "M", json_string("process_name"), 0,
				     json_pack("{s:o}", "name", title)));
		add(trace, new_event(device, "M", json_string("thread_name"), 0,
				     json_pack("{s:s}", "name", "caveats")));
	}
}

static json_t *track_name(const struct aperf_row *row)
{
	return json_sprintf("%s%s%s%s", row->name, row->label, row->estimate ? " (estimate)" : "",
			    row->unverified ? " (unverified)" : "");
}

/* Perfetto calls the track by the event's name and the key of its value. */
static void add_counter(struct trace *trace, const struct aperf_device *device,
			const struct aperf_row *row, uint64_t ns)
{
	add(trace, new_event(device, "C", track_name(row), ns,
			     json_pack("{s:o}", *row->unit ? row->unit : "count",
				       value_json(row, &row->values[INTERVAL]))));
}

/*
 * A counter's value holds from its time on, so it goes at the interval's start.
 * The format has no gap: a slice marks where a track holds an older value.
 */
static void add_device(struct trace *trace, const struct aperf_collector *c,
		       const struct aperf_device *device)
{
	uint64_t start_ns = c->clock.sampled_ns - c->clock.ns[INTERVAL];
	json_t *missing = json_array(), *slice;
	uint32_t doubts = 0;
	double share = 1;

	for_each_row(row, &device->plan) {
		if (isnan(row->values[INTERVAL].value))
			json_array_append_new(missing, track_name(row));
		else
			add_counter(trace, device, row, start_ns);
		doubts |= row->values[INTERVAL].doubts;
		share = fmin(share, row->values[INTERVAL].share);
	}
	add(trace, new_event(device, "C", json_string("least counted"), start_ns,
			     json_pack("{s:f}", "percent", floor(share * 10000) / 100)));

	if (doubts || json_array_size(missing)) {
		slice = new_event(device, "X", json_string(doubts ? "in doubt" : "no value"), start_ns,
				  json_pack("{s:o s:O}", "doubts", doubts_json(device, doubts),
					    "no_value", missing));
		/* Slices that overlapped, if only by rounding, would be dropped. */
		json_object_set_new(slice, "dur",
				    json_real(fmax(microseconds(c->clock.ns[INTERVAL]) - 1, 0)));
		add(trace, slice);
	}
	json_decref(missing);
}

static void add_interval(const struct aperf_collector *c, void *data)
{
	struct trace *trace = data;

	name_gpus(trace, c);
	for_each_device(device, c)
		add_device(trace, c, device);
	trace->nr_intervals++;
	write_batch(trace, false);
}

static int record(struct aperf_request *request, const char *path, char **command)
{
	struct aperf_collector *c = open_measurement(request);
	struct trace trace;
	struct measurement m = { command, request->interval_ns, add_interval, &trace };

	open_trace(&trace, path);
	name_gpus(&trace, c);
	write_batch(&trace, false);
	measure(c, &m);

	/* The timeline ends at its last event, and the last interval should be on it. */
	for_each_device(device, c)
		add(&trace, new_event(device, "i", json_string("end"), c->clock.sampled_ns,
				      json_object()));
	close_trace(&trace);
	if (trace.regular)
		warnx("wrote %llu intervals to %s", (unsigned long long)trace.nr_intervals, path);
	return m.child.status;
}

int record_main(int argc, char **argv)
{
	static struct aperf_request request = { .interval_ns = DEFAULT_INTERVAL_NS };
	const char *path = DEFAULT_PATH;
	enum aperf_per per = PER_GPU;
	char **command = parse_options(argc, argv, usage, (struct option_row[]){
		OPT_REQUEST(&request, &per),
		OPT_INTERVAL(&request.interval_ns,
			     "sample every MS milliseconds; at least, and by default, 10"),
		OPT_OUTPUT(&path, "write FILE, not " DEFAULT_PATH "; - is standard output"),
		{}
	});

	signals_open();
	finish_request(&request, per);
	return record(&request, path, command);
}
