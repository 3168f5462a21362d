import { type Client, ScheduleAlreadyRunning } from "@temporalio/client";
import { SCHEDULE_ID, TASK_QUEUE } from "./protocol";

/** Creates the schedule and runs it at once, or else sets its interval. A paused schedule stays paused. */
export async function ensureSchedule(client: Client, every: number) {
  const spec = { intervals: [{ every }] };
  try {
    await client.schedule.create({
      scheduleId: SCHEDULE_ID,
      spec,
      action: { type: "startWorkflow", workflowType: "sweep", workflowId: "sweep", taskQueue: TASK_QUEUE },
      policies: { overlap: "SKIP", catchupWindow: Math.max(every, 10_000) },
      state: { triggerImmediately: true },
    });
  } catch (error) {
    if (!(error instanceof ScheduleAlreadyRunning)) throw error;
    await client.schedule.getHandle(SCHEDULE_ID).update((schedule) => ({ ...schedule, spec }));
  }
}
