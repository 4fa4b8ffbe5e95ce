package io.coord.tenants.hadoop;

import static java.util.stream.Collectors.toMap;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.ipc.RPC;
import org.apache.hadoop.yarn.api.ApplicationClientProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationsRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetNewApplicationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.KillApplicationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.SubmitApplicationRequest;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;
import org.apache.hadoop.yarn.client.ClientRMProxy;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.util.Records;

/** A client of the active ResourceManager. With no NodeManagers, its applications stay in state ACCEPTED. */
final class YarnApplicationClient implements AutoCloseable {
    private final ApplicationClientProtocol yarn;

    YarnApplicationClient(YarnConfiguration configuration) throws IOException {
        yarn = ClientRMProxy.createRMProxy(configuration, ApplicationClientProtocol.class);
    }

    ApplicationId submitApplication(String name) throws IOException, YarnException {
        ApplicationId id =
                yarn.getNewApplication(GetNewApplicationRequest.newInstance()).getApplicationId();
        ContainerLaunchContext master = Records.newRecord(ContainerLaunchContext.class);
        master.setCommands(List.of("true"));
        ApplicationSubmissionContext application = Records.newRecord(ApplicationSubmissionContext.class);
        application.setApplicationId(id);
        application.setApplicationName(name);
        application.setAMContainerSpec(master);
        application.setResource(Resource.newInstance(1024, 1));
        yarn.submitApplication(SubmitApplicationRequest.newInstance(application));
        return id;
    }

    void killApplication(ApplicationId id) throws IOException, YarnException {
        yarn.forceKillApplication(KillApplicationRequest.newInstance(id));
    }

    Map<String, YarnApplicationState> getStatesByName() throws IOException, YarnException {
        return yarn.getApplications(GetApplicationsRequest.newInstance()).getApplicationList().stream()
                .collect(toMap(ApplicationReport::getName, ApplicationReport::getYarnApplicationState));
    }

    @Override
    public void close() {
        RPC.stopProxy(yarn);
    }
}
