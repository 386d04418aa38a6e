// A ring of jobs: any thread takes the next one and runs it, and the caller retires them in order.
//
// A job can be taken only while the ring has room, which bounds memory. SHA-256 cannot be split, so the
// threads that hold chunks of one member take turns to hash them, and then compress side by side. A turn
// always comes, because jobs are taken in order and a thread that has taken one runs it at once.
#include "zip/pipeline.h"

#include <pthread.h>
#include <stdlib.h>

// Chunks differ thirtyfold in cost, so the ring is long enough for others to run ahead of a slow one.
enum { SLOTS_PER_THREAD = 4 };

typedef struct {
    Job job;
    bool done;
} Slot;

// How far a member of several chunks has been hashed.
typedef struct {
    Hasher hasher;
    uint64_t offset;
} Turn;

typedef struct {
    Pipeline *pipeline;
    Workbench bench;
    pthread_t thread;
} Worker;

struct Pipeline {
    Slot *slots;
    size_t slot_count;
    Worker *workers; // the first is the caller
    unsigned worker_count;
    unsigned running; // workers, the caller included
    Member *members;
    Turn *turns;          // one for each member; only those of large members are ever touched
    size_t next_part;     // within the oldest job, once the caller has started on it
    pthread_mutex_t lock; // for all that follows, a slot's `done` and a turn's `offset`
    pthread_cond_t room_made, job_done, turn_passed;
    Backlog backlog;
    size_t taken, retired; // jobs
    bool stopping;
    Error failure; // the first
};

static void stop_all(Pipeline *pipeline) {
    pipeline->stopping = true;
    pthread_cond_broadcast(&pipeline->room_made);
    pthread_cond_broadcast(&pipeline->job_done);
    pthread_cond_broadcast(&pipeline->turn_passed);
}

static bool await_turn(Pipeline *pipeline, const Turn *turn, uint64_t offset) {
    pthread_mutex_lock(&pipeline->lock);
    while (turn->offset != offset && !pipeline->stopping)
        pthread_cond_wait(&pipeline->turn_passed, &pipeline->lock);
    bool ok = !pipeline->stopping;
    pthread_mutex_unlock(&pipeline->lock);
    return ok;
}

static void pass_turn(Pipeline *pipeline, Turn *turn, size_t length) {
    pthread_mutex_lock(&pipeline->lock);
    turn->offset += length;
    pthread_cond_broadcast(&pipeline->turn_passed);
    pthread_mutex_unlock(&pipeline->lock);
}

static bool hash_part(void *context, const Part *part, const void *bytes, Error *error) {
    Pipeline *pipeline = context;
    Member *member = part->member;
    if (part->offset == 0 && part->is_last) {
        member->digest = digest_bytes(bytes, part->length);
        return true;
    }
    Turn *turn = &pipeline->turns[member - pipeline->members];
    if (!await_turn(pipeline, turn, part->offset))
        return fail(error, "stopped");
    if (part->offset == 0)
        hasher_start(&turn->hasher);
    hasher_add(&turn->hasher, bytes, part->length);
    if (part->is_last)
        member->digest = hasher_finish(&turn->hasher);
    else
        pass_turn(pipeline, turn, part->length);
    return true;
}

static bool can_take_job(const Pipeline *pipeline) {
    return pipeline->backlog.member < pipeline->backlog.end &&
           pipeline->taken - pipeline->retired < pipeline->slot_count;
}

// Called with the lock, which it releases for the work itself.
static void run_next_job(Pipeline *pipeline, Workbench *bench) {
    Slot *slot = &pipeline->slots[pipeline->taken++ % pipeline->slot_count];
    job_plan(&slot->job, &pipeline->backlog);
    pthread_mutex_unlock(&pipeline->lock);
    Error error;
    bool ok = job_run(&slot->job, bench, (PartHasher){hash_part, pipeline}, &error);
    pthread_mutex_lock(&pipeline->lock);
    slot->done = ok;
    if (!ok && !pipeline->stopping) {
        pipeline->failure = error;
        stop_all(pipeline);
    }
    pthread_cond_signal(&pipeline->job_done);
}

static void *work(void *argument) {
    Worker *worker = argument;
    Pipeline *pipeline = worker->pipeline;
    pthread_mutex_lock(&pipeline->lock);
    while (!pipeline->stopping) {
        if (can_take_job(pipeline))
            run_next_job(pipeline, &worker->bench);
        else
            pthread_cond_wait(&pipeline->room_made, &pipeline->lock);
    }
    pthread_mutex_unlock(&pipeline->lock);
    return NULL;
}

static Slot *oldest_slot(const Pipeline *pipeline) {
    return &pipeline->slots[pipeline->retired % pipeline->slot_count];
}

// Retires the job that the caller has finished with, if any, and waits for the next.
static bool advance(Pipeline *pipeline, Error *error) {
    pthread_mutex_lock(&pipeline->lock);
    if (pipeline->next_part > 0) {
        oldest_slot(pipeline)->done = false;
        pipeline->retired++;
        pipeline->next_part = 0;
        pthread_cond_signal(&pipeline->room_made);
    }
    while (!oldest_slot(pipeline)->done && !pipeline->stopping) {
        if (can_take_job(pipeline))
            run_next_job(pipeline, &pipeline->workers[0].bench);
        else
            pthread_cond_wait(&pipeline->job_done, &pipeline->lock);
    }
    bool ok = !pipeline->stopping;
    if (!ok)
        *error = pipeline->failure;
    pthread_mutex_unlock(&pipeline->lock);
    return ok;
}

const Part *pipeline_next(Pipeline *pipeline, Error *error) {
    bool has_part = pipeline->next_part > 0 && pipeline->next_part < oldest_slot(pipeline)->job.count;
    if (!has_part && !advance(pipeline, error))
        return NULL;
    return &oldest_slot(pipeline)->job.parts[pipeline->next_part++];
}

static bool allocate(Pipeline *pipeline, Member *members, size_t count) {
    unsigned workers = threads_count();
    size_t slots = (size_t)workers * SLOTS_PER_THREAD;
    *pipeline = (Pipeline){
        .slots = calloc(slots, sizeof(Slot)),
        .workers = calloc(workers, sizeof(Worker)),
        .turns = calloc(count + 1, sizeof(Turn)),
        .members = members,
        .backlog = {.member = members, .end = members + count},
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .room_made = PTHREAD_COND_INITIALIZER,
        .job_done = PTHREAD_COND_INITIALIZER,
        .turn_passed = PTHREAD_COND_INITIALIZER,
    };
    if (!pipeline->slots || !pipeline->workers || !pipeline->turns)
        return false;
    pipeline->slot_count = slots;
    pipeline->worker_count = workers;
    return true;
}

Pipeline *pipeline_start(Member *members, size_t count, int level, Error *error) {
    Pipeline *pipeline = malloc(sizeof *pipeline);
    if (!pipeline || !allocate(pipeline, members, count)) {
        pipeline_stop(pipeline);
        (void)fail_memory(error);
        return NULL;
    }
    for (unsigned i = 0; i < pipeline->worker_count; i++)
        pipeline->workers[i] = (Worker){.pipeline = pipeline, .bench.deflater.level = level};
    // A thread that cannot start costs only time.
    for (pipeline->running = 1; pipeline->running < pipeline->worker_count; pipeline->running++) {
        Worker *worker = &pipeline->workers[pipeline->running];
        if (!threads_start(&worker->thread, work, worker))
            break;
    }
    return pipeline;
}

void pipeline_stop(Pipeline *pipeline) {
    if (!pipeline)
        return;
    pthread_mutex_lock(&pipeline->lock);
    stop_all(pipeline);
    pthread_mutex_unlock(&pipeline->lock);
    for (unsigned i = 1; i < pipeline->running; i++)
        pthread_join(pipeline->workers[i].thread, NULL);
    for (unsigned i = 0; i < pipeline->worker_count; i++)
        workbench_free(&pipeline->workers[i].bench);
    for (size_t i = 0; i < pipeline->slot_count; i++)
        free(pipeline->slots[i].job.output);
    free(pipeline->slots);
    free(pipeline->workers);
    free(pipeline->turns);
    free(pipeline);
}
