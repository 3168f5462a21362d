// Google's service agents and their own roles, from https://cloud.google.com/iam/docs/service-agents (April 2026).
// An entry is `NAME=ROLE,ROLE`. A role with no dot is that service's `serviceAgent` role, and `SERVICE.*` is any of that
// service's agent roles. `NAME` alone is short for `NAME=NAME`, and `NAME=` is an agent that Google gives no role.
// Some entries also hold a role that Google used to give, which older projects still have.

/** `service-NUMBER@gcp-sa-NAME.iam.gserviceaccount.com` */
export const PROJECT_AGENTS = `
adsdatahub= agentgateway aiplatform aiplatform-cc=aiplatform.customCodeServiceAgent aiplatform-ft=aiplatform
aiplatform-is= aiplatform-pie=aiplatform aiplatform-re=aiplatform.reasoningEngineServiceAgent
aiplatform-vm=aiplatform.notebookServiceAgent alloydb anthos anthosaudit anthosconfigmanagement anthosidentityservice
anthospolicycontroller anthossupport apigateway apigateway-mgmt=apigateway_management
apigee=apigee,apigee.coreServiceAgent apigeeregistry= apihub=apihub.runtimeProjectServiceAgent apikeys=
apim=apim.apiDiscoveryServiceAgent appdevexperience=appdevelopmentexperience apphub= appoptimize= artifactregistry
assuredworkloads audit-manager=auditmanager autoannotate= automl backupdr backupdr-run= bigqueryconnection
bigquerydatatransfer bigqueryri= bigqueryspark bigquerytardis=bigquerycontinuousquery bigtable= binaryauthorization
bms=baremetalsolution bne=blockchainnodeengine bqms= ccai-cmek= ccaip= ccinsights-cmek= certificatemanager ces chronicle
cloud-cw=contentwarehouse cloud-cw-cmek= cloud-ekg=enterpriseknowledgegraph cloud-sql=cloudsql cloud-trace=
cloudaicompanion cloudasset cloudbatch=batch cloudbuild clouddeploy cloudiot cloudkms cloudoptim=cloudoptimization
cloudscheduler cloudtasks compute-usage= config=cloudconfig configdelivery
connectedsheets=bigquery.connectedSheetsServiceAgent connectors contactcenterinsights
containerscanning=containerscanning.ServiceAgent containersec= crashlytics=firebasecrashlytics
csc-hpsa=cloudsecuritycompliance dataconnectors dataform datafusion datalabeling datamigration datapipelines dataplex
dataprocrmnode=dataprocrm.nodeServiceAgent datastream datastudio datastudio-cmek= dep= designcenter
devconnect=developerconnect diagon= dialogflow dialogflow-cmek= discoveryengine dns edgecontainer
edgecontainercluster=edgecontainer.clusterServiceAgent edgecontainergcr= ekms= endpoints eventarc
firebase=firebase.managementServiceAgent firebaseappcheck firebaseapphosting firebasedatabase firebasedataconnect
firebaseml firebasemods firebasestorage firebasevertexai=firebaseml firestore firewallinsights fs-spanner=
geminicodeassistmp=geminicodeassistmanagement geminidataanalytics= generativelanguage= gkebackup gkedataplanev2= gkehub
gkemulticloud gkemulticloudcontainer=gkemulticloud.containerServiceAgent
gkemulticloudcpmachine=gkemulticloud.controlPlaneMachineServiceAgent
gkemulticloudnpmachine=gkemulticloud.nodePoolMachineServiceAgent
gkenode=container.defaultNodeServiceAgent,container.nodeServiceAgent gkeonprem global-spanner= gsuiteaddons= healthcare
hypercomputecluster iap= identitytoolkit integrations ivs= krmapihosting
krmapihosting-dataplane=krmapihosting.anthosApiEndpointServiceAgent ktd-control=containerthreatdetection
ktd-hpsa=containerthreatdetection lifesciences livestream logging looker=looker,looker.restrictedServiceAgent lustre=
managedflink managedkafka mcmetering=multiclustermetering mcsd=multiclusterservicediscovery memorystore meshconfig
meshcontrolplane meshdataplane metastore mi=managedidentities migcenter=migrationcenter modelarmor monitoring=
monitoring-notification=monitoring.notificationServiceAgent multiclusteringress netapp= networkactions
networkconnectivity networkmanagement networksecurity= notebooks notebooks-vm=aiplatform.notebookServiceAgent
notebooksecurityscanner= ns-authz=networksecurity.authzServiceAgent nss-hpsa= observability oci ondemandscanning
osconfig osconfig-rollout=osconfig.rolloutServiceAgent pam=privilegedaccessmanager.* parallelstore pm= privateca=
prod-bigqueryomni=bigqueryomni prod-dai-core=documentaicore progrollout=progressiverollout pubsub pubsublite rbe=
recommendationengine=automlrecommendations remotebuild=remotebuildexecution retail rma=rapidmigrationassessment
routeoptim=routeoptimization run-ai= runapps saasservicemgmt scc-notification=securitycenter.notificationServiceAgent
scc-vmtd= secretmanager= securewebproxy= securitycenter servicedirectory servicemesh=anthosservicemesh
sourcemanager=securesourcemanager spanner spectrumsas speech storage-search= storageinsights stream tpu=cloudtpu
transcoder transferappliance= translation=cloudtranslate vectorsearch vertex-agent=
vertex-bp=aiplatform.batchPredictionServiceAgent vertex-es= vertex-eval=aiplatform.rapidevalServiceAgent
vertex-ex=aiplatform.extensionServiceAgent vertex-ex-cc=aiplatform.extensionCustomCodeServiceAgent vertex-logging=
vertex-mm=aiplatform.modelMonitoringServiceAgent vertex-moss-ft=aiplatform.tuningServiceAgent
vertex-nb=aiplatform.colabServiceAgent vertex-op=aiplatform.onlinePredictionServiceAgent
vertex-rag=aiplatform.ragServiceAgent vertex-sandbox=aiplatform.agentSandboxServiceAgent vertex-shtune=aiplatform.user
vertex-telemetry=aiplatform.telemetryServiceAgent vertex-tune=aiplatform.tuningServiceAgent vertex-vtc= visionai
vmmigration vmwareengine vpcaccess vs-cmek= websecurityscanner workflows workloadmanager workstations workstationsvm=
`;

/** `service-NUMBER@NAME.iam.gserviceaccount.com` */
export const OLDER_PROJECT_AGENTS = `
cloud-filer=file cloud-memcache-sa=memcache cloud-ml=ml cloud-ml.google.com=ml cloud-redis=redis cloud-tpu=tpu
cloudcomposer-accounts=composer compute-system=compute container-analysis=containeranalysis.ServiceAgent
container-engine-robot=container containerregistry=containerregistry.ServiceAgent
dataflow-service-producer-prod=dataflow dataproc-accounts=dataproc dlp-api=dlp endpoints-portal=endpointsportal
firebase-rules=firebaserules.system gae-api-prod=appengineflex gae-api-prod.google.com=appengineflex
gcf-admin-robot=cloudfunctions gcp-gae-service=appengine gcp-ri-aiplatform= gcp-ri-contactcenterinsights=
gcp-ri-identitypool= genomics-api.google.com=genomics gs-project-accounts= remotebuildexecution
serverless-robot-prod=run service-consumer-management= service-networking=servicenetworking
sourcerepo-service-accounts=sourcerepo
`;

// Google lists no role for the agents of folders and organizations: a service's set-up grants them its agent roles.

/** `service-folder-NUMBER@gcp-sa-NAME.iam.gserviceaccount.com` */
export const FOLDER_AGENTS = `
assuredworkloads=assuredworkloads.* audit-manager=auditmanager.* cloudcontrolspartner=cloudcontrolspartner.*
logging=logging.* observability=observability.* osconfig osconfig-rollout=osconfig.rolloutServiceAgent
pam=privilegedaccessmanager.* progrollout=progressiverollout.*
`;

/** `service-org-NUMBER@gcp-sa-NAME.iam.gserviceaccount.com` */
export const ORGANIZATION_AGENTS = `
asm-hpsa=securitycenter.* assuredoss=assuredoss.* audit-manager=auditmanager.* chronicle-soar=chronicle.*
cloudkms=cloudkms.* cloudresourcemanager= csc-hpsa=cloudsecuritycompliance.* dataplex=dataplex.* dataplex-cmek=
effectivepolicy=cloudasset.* ktd-hpsa=containerthreatdetection.* logging=logging.* nss-hpsa=notebooksecurityscanner.*
observability=observability.* osconfig osconfig-rollout=osconfig.rolloutServiceAgent othercloudcfg=cloudasset.*
pam=privilegedaccessmanager.* progrollout=progressiverollout.* scc-bulk-export=
scc-notification=securitycenter.notificationServiceAgent sccspanner= v1-remediator=policyremediatormanager.*
`;

/** Whose agent it is, its address with `#` for the number and without `.gserviceaccount.com`, and its roles. */
export const OTHER_AGENTS = [
  ["projects", "#@cloudservices", ["editor", "compute.instanceGroupManagerServiceAgent"]],
  ["projects", "bq-#@bigquery-encryption.iam", []],
  ["projects", "project-#@storage-transfer-service.iam", ["storagetransfer.serviceAgent"]],
  ["projects", "service-p#@gcp-sa-accessapproval.iam", []],
  ["folders", "service-f#@gcp-sa-accessapproval.iam", []],
  ["organizations", "service-o#@gcp-sa-accessapproval.iam", []],
  ["organizations", "organizations-#@gcp-sa-riskmanager.iam", ["riskmanager.serviceAgent"]],
  ["organizations", "service-org-#@security-center-api.iam", ["securitycenter.*"]],
] as const;
