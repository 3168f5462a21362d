import assert from "node:assert/strict";
import { devNull } from "node:os";
import { IAM } from "@aws-sdk/client-iam";

import { inlineDocument } from "../../provider/aws/document";
import { canonicalDocument, statementsOf } from "../../provider/plan/statements";
import { startMoto } from "../support/moto";
import { clientCases } from "./client-cases";

describe("the AWS client, on moto", () => {
  let moto: Awaited<ReturnType<typeof startMoto>>;
  before(async () => (moto = await startMoto()));
  after(() => moto.close());
  clientCases(() => ({ ...moto.env, AWS_CONFIG_FILE: devNull, AWS_SHARED_CREDENTIALS_FILE: devNull }));

  it("accepts and understands the documents of AWS's own managed policies", async () => {
    const { Policies } = await new IAM(moto.clientConfig).getAccountAuthorizationDetails({
      Filter: ["AWSManagedPolicy"],
    });
    assert.ok(Policies!.length > 1000);
    const misjudged = Policies!.flatMap(({ Arn, PolicyVersionList }) => {
      const text = decodeURIComponent(PolicyVersionList![0].Document!);
      // A few of them are beyond the size that anyone but AWS may send.
      if (text.length > 131_072) return [];
      const { data, error } = inlineDocument.safeParse(text);
      if (error) return `${Arn}: ${error.issues[0].path.join(".")} ${error.issues[0].message}`;
      const understood = statementsOf(text).every(({ reach }) => reach);
      return understood && canonicalDocument(data) === canonicalDocument(text) ? [] : Arn;
    });
    assert.deepEqual(misjudged, []);
  });
});
