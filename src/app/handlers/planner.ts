import { cancelProposalRpc, planTeamRpc, readProposalRpc } from "../../contracts/planner";
import { proposalSchema } from "../../domain/proposal";
import type { PlannerService } from "../../planner/service";
import type { ProposalRepository } from "../../storage/repositories/proposals";
import type { TeamPlanner } from "../../teams/proposals/team-planner";
import type { RpcRouter } from "../rpc-router";

interface PlannerHandlerDependencies {
  planner: Pick<PlannerService, "endProposal">;
  proposals: Pick<ProposalRepository, "find">;
  teamPlanner: Pick<TeamPlanner, "startProposal">;
}

export function registerPlannerHandlers(router: RpcRouter, dependencies: PlannerHandlerDependencies): void {
  const { planner, proposals, teamPlanner } = dependencies;

  // Parsing drops the fields of the record that only the server uses.
  router.handle(
    readProposalRpc,
    ({ subject }) => proposalSchema.safeParse(proposals.find(subject)).data ?? null,
  );
  router.handle(cancelProposalRpc, ({ subject }) => planner.endProposal(subject));
  router.handle(planTeamRpc, (input) => teamPlanner.startProposal(input));
}
