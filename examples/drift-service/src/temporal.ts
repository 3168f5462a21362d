import { Client, Connection } from "@temporalio/client";
import { loadClientConnectConfig } from "@temporalio/envconfig";

/** The cluster that `TEMPORAL_ADDRESS` and its kin, or a profile of Temporal's CLI, describe. */
export function cluster() {
  const { connectionOptions, namespace = "default" } = loadClientConnectConfig();
  const { address = "localhost:7233", tls, apiKey, metadata } = connectionOptions;
  return { namespace, options: { address, tls, apiKey, metadata } };
}

export async function withClient<T>(use: (client: Client) => Promise<T>): Promise<T> {
  const { namespace, options } = cluster();
  const connection = await Connection.connect(options).catch((cause: Error) => {
    throw new Error(`Cannot connect to Temporal at ${options.address} (TEMPORAL_ADDRESS): ${cause.message}`, { cause });
  });
  try {
    return await use(new Client({ connection, namespace }));
  } finally {
    await connection.close();
  }
}
