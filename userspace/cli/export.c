// SPDX-License-Identifier: MIT
/* amdgpu-perf export: one thread that serves HTTP, and samples at each scrape. */
#include <err.h>
#include <microhttpd.h>
#include <netdb.h>
#include <stdlib.h>
#include <string.h>

#include "child.h"
#include "cli.h"
#include "export.h"
#include "selection.h"

#define DEFAULT_ADDRESS	"127.0.0.1:9410"
#define MAX_CONNECTIONS	32
#define IDLE_SECONDS	120
/* Between looks at idle connections. */
#define TICK_NS		(10 * NS_PER_S)

static const char usage[] =
	"usage: amdgpu-perf export [OPTION]...\n"
	"\n"
	"Serves counts to Prometheus at /metrics. Without -e or -M these are the GPUs'\n"
	"cycles and L2 look-ups. They are by partition, unless --per says otherwise.\n"
	"\n"
	SELECTION_USAGE
	"  --listen ADDRESS     IPV4:PORT or [IPV6]:PORT; by default " DEFAULT_ADDRESS "\n";

/* Two of the L2's counters stay free. SQ would hold the stage filter, and from gfx11 keep filling. */
#define DEFAULT_EVENTS	"grbm_count,grbm_gui_active,tcc_hit,tcc_miss"
#define DEFAULT_METRICS	"gpu_busy,l2_hit_rate"

static int listen_on(const char *address)
{
	const struct addrinfo hints = {
		.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM
	};
	char *host = allocated(strdup(address)), *port = strrchr(host, ':');
	bool brackets = *host == '[' && port && port[-1] == ']';
	struct addrinfo *found;
	int fd;

	if (port) {
		port[-brackets] = '\0';
		number_argument("the port of --listen", ++port, 1, UINT16_MAX);
	}
	if (!port || getaddrinfo(host + brackets, port, &hints, &found))
		errx(EXIT_USAGE, "--listen takes a numeric address and a port, such as 0.0.0.0:9410");
	fd = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)) ||
	    bind(fd, found->ai_addr, found->ai_addrlen) || listen(fd, MAX_CONNECTIONS))
		err(EXIT_FAILURE, "cannot listen on %s", address);
	freeaddrinfo(found);
	free(host);
	return fd;
}

static enum MHD_Result answer(void *data, struct MHD_Connection *connection, const char *url,
			      const char *method, const char *version, const char *upload,
			      size_t *upload_size, void **request)
{
	bool reads = !strcmp(method, MHD_HTTP_METHOD_GET) || !strcmp(method, MHD_HTTP_METHOD_HEAD);
	unsigned int status = !reads ? MHD_HTTP_METHOD_NOT_ALLOWED :
			      strcmp(url, "/metrics") ? MHD_HTTP_NOT_FOUND : MHD_HTTP_OK;
	struct MHD_Response *response;
	struct collector *c = data;
	enum MHD_Result result;
	size_t size;
	char *text;
	FILE *out = allocated(open_memstream(&text, &size));

	if (status == MHD_HTTP_OK) {
		collector_wait(c, 0, NULL, 0);
		collector_sample(c);
		export_text(c, out);
	} else {
		fputs("The counts are at GET /metrics.\n", out);
	}
	if (fclose(out))
		allocated(NULL);

	response = allocated(MHD_create_response_from_buffer(size, text, MHD_RESPMEM_MUST_FREE));
	MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE,
				"text/plain; version=0.0.4; charset=utf-8");
	result = MHD_queue_response(connection, status, response);
	MHD_destroy_response(response);
	return result;
}

static bool has_rows(const struct collector *c, size_t item)
{
	for (size_t i = 0; i < c->nr_sources; i++)
		for (size_t n = 0; n < c->sources[i]->nr_rows; n++)
			if (c->sources[i]->rows[n].item == item)
				return true;
	return false;
}

/* What one GPU lacks is left out. What all lack is a mistake, and a strict plan says which. */
static void check_names(const struct request *request, const struct collector *c)
{
	FILE *nowhere = allocated(fopen("/dev/null", "we"));
	struct request one = *request;

	one.nr_items = 1;
	for (size_t i = 0; i < request->nr_items; i++) {
		one.items = &request->items[i];
		if (!has_rows(c, i))
			collector_explain(&one, nowhere);
	}
	fclose(nowhere);
}

static void serve(const struct request *request, const char *address)
{
	struct pollfd fds[] = { { signals_open(), POLLIN }, { -1, POLLIN } };
	int listener = listen_on(address);
	struct collector *c = collector_open(request);
	struct MHD_Daemon *server;
	struct child nobody = {};

	check_names(request, c);
	server = MHD_start_daemon(MHD_USE_EPOLL, 0, NULL, NULL, answer, c,
				  MHD_OPTION_LISTEN_SOCKET, listener,
				  MHD_OPTION_CONNECTION_LIMIT, MAX_CONNECTIONS,
				  MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS, MHD_OPTION_END);
	if (!server)
		err(EXIT_FAILURE, "cannot serve on %s", address);
	fds[1].fd = MHD_get_daemon_info(server, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
	collector_start(c);
	warnx("serving http://%s/metrics", address);

	while (!child_ended(&nobody, fds[0].fd)) {
		MHD_UNSIGNED_LONG_LONG ms;
		bool busy = MHD_get_timeout(server, &ms) == MHD_YES && !ms;

		collector_wait(c, busy ? 0 : monotonic_ns() + TICK_NS, fds, ARRAY_SIZE(fds));
		MHD_run(server);
	}
	MHD_stop_daemon(server);
	collector_close(c);
}

int export_main(int argc, char **argv)
{
	static const struct option options[] = {
		SELECTION_OPTIONS,
		{ "listen", required_argument, NULL, 'l' },
		HELP_OPTION,
		{}
	};
	struct selection selection = { .request.lenient = true, .per = PER_PARTITION };
	char events[] = DEFAULT_EVENTS, metrics[] = DEFAULT_METRICS;
	const char *address = DEFAULT_ADDRESS;
	int option;

	while ((option = next_option(argc, argv, SELECTION_LETTERS "h", options, usage))) {
		if (option == 'l')
			address = printable(optarg);
		else
			selection_option(&selection, option, optarg);
	}
	if (optind < argc)
		errx(EXIT_USAGE, "export takes no command; amdgpu-perf stat does");
	if (!selection.request.nr_items) {
		selection_option(&selection, 'e', events);
		selection_option(&selection, 'M', metrics);
	}
	selection_finish(&selection);
	serve(&selection.request, address);
	selection_free(&selection);
	return EXIT_SUCCESS;
}
