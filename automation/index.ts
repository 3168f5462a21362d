/**
 * Previews a stack's changes of access as data, and applies exactly what was approved.
 *
 * @module
 */
export { applyAccess } from "./apply";
export { PreviewFailedError, ReportError, StaleReportError } from "./errors";
export { type MarkdownOptions, toMarkdown } from "./markdown";
export { type AccessOptions, previewAccess } from "./preview";
export type { AccessRefusal, AccessReport, ResourceReport } from "./report";
